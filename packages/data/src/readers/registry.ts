// Finds the reader for a name or a file, among the user's readers and then the built-in ones.
import { InputError, ParlanceError, codeOf, messageOf } from '@parlance/core';
import { type Source, extensionOf } from '../files/source.js';
import { READERS } from './formats.js';
import type { PassageReader, Peek, Reader } from './reader.js';
import { asPassageReader } from './transcript.js';

export interface NamedReader extends PassageReader {
  name: string;
}

export interface FormatOptions {
  /** One of `FORMATS`, or of `readers`. By default each file's format is recognised. */
  format?: string;
  /** Formats of your own, by name. They are tried first, and one with a built-in name replaces that. */
  readers?: Record<string, Reader>;
}

/** In a folder, only these are looked into for a format that their extension does not promise: a.vtt.bak is a copy. */
const VAGUE_EXTENSIONS = ['txt', 'text', 'json', 'dat', 'tab', 'psv'];

const ADVICE: [RegExp, string][] = [
  [/\.(?:xlsx?|ods|numbers)$/i, 'Save the sheet as CSV.'],
  [/\.(?:doc|odt|pages|pdf|rtf)$/i, 'Save it as .docx or as plain text.'],
  [/\.(?:tar|tgz|xz|bz2|7z|zst|tar\.gz)$/i, 'Unpack it first.'],
  [/\.(?:wav|mp[34]|m4a|flac|ogg|opus|sph|webm|mov)$/i, 'Parlance reads transcripts, not recordings.'],
  [/\.rttm$/i, 'RTTM says who speaks when, and holds no words.'],
];

export class Registry {
  readonly readers: NamedReader[];
  /** The reader that the user chose for every file. */
  readonly forced?: NamedReader;

  constructor({ format, readers = {} }: FormatOptions) {
    const own = Object.entries(readers).map(([name, reader]) => ({ ...guarded(name, reader), name }));
    const builtIn = Object.entries<Reader>(READERS).map(([name, reader]) => ({
      ...asPassageReader(reader),
      name,
    }));
    this.readers = [...own, ...builtIn.filter(({ name }) => !(name in readers))];
    this.forced = format === undefined ? undefined : this.#named(format);
  }

  #named(format: string): NamedReader {
    const lower = format.toLowerCase();
    const reader =
      this.readers.find(({ name }) => name.toLowerCase() === lower) ??
      this.readers.find(({ otherNames }) => otherNames?.includes(lower));
    if (!reader) throw new InputError(`"${format}" is not a format. Use one of: ${this.#names}.`);
    return reader;
  }

  get #names(): string {
    return this.readers
      .map(({ name }) => name)
      .sort()
      .join(', ');
  }

  /** For a file that turned up in a folder. */
  async recognise(source: Source, peek: Peek, isNamed = false): Promise<NamedReader | undefined> {
    const extension = extensionOf(source);
    const isText = async (): Promise<boolean> =>
      (isNamed || VAGUE_EXTENSIONS.includes(extension)) && peek.head().then(Boolean, () => false);
    for (const reader of this.readers) {
      const isAsked = reader.extensions.includes(extension) || (reader.hasAnyExtension && (await isText()));
      if (isAsked && (await (reader.recognises?.(source, peek) ?? true))) return reader;
    }
    return undefined;
  }

  /** For a file that the user named, and that therefore must be read. */
  async readerFor(source: Source, peek: Peek): Promise<NamedReader> {
    const reader = this.forced ?? (await this.recognise(source, peek, true));
    if (reader) return reader;
    const advice = ADVICE.find(([pattern]) => pattern.test(source.path))?.[1];
    // Text in the wrong encoding is refused for that.
    if (!advice && VAGUE_EXTENSIONS.includes(extensionOf(source))) await peek.head();
    throw new InputError(
      `${source.path} is in no format that Parlance recognises. ` +
        (advice ?? `Name its format with --format (${this.#names}), or add one with --plugin.`),
    );
  }
}

/** A user's reader, whose mistakes name the reader and the file. */
function guarded(name: string, own: Reader): PassageReader {
  const { extensions, parse, read, kind } = { ...own } as Partial<Record<string, unknown>>;
  if (!Array.isArray(extensions) || !(typeof parse === 'function' || (typeof read === 'function' && kind))) {
    throw new InputError(
      `The reader "${name}" needs a list of extensions, and either parse, or kind and read.`,
    );
  }
  const reader = asPassageReader(own);
  const blame = (error: unknown, { path }: Source): unknown =>
    error instanceof ParlanceError || codeOf(error) === 'ABORT_ERR'
      ? error
      : new InputError(`${path}: the reader "${name}" failed: ${messageOf(error)}`, { cause: error });
  return {
    ...reader,
    extensions: own.extensions.map((extension) => extension.toLowerCase().replace(/^\./, '')),
    async recognises(source, peek) {
      try {
        return (await reader.recognises?.(source, peek)) ?? !reader.recognises;
      } catch (error) {
        throw blame(error, source);
      }
    },
    async *read(source, context) {
      try {
        yield* reader.read(source, context);
      } catch (error) {
        throw blame(error, source);
      }
    },
  };
}
