// A file to read, on disk or inside a zip archive, and the one place where its bytes become text.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { type Readable, pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { TextDecoder, getBOMEncoding } from '@exodus/bytes/encoding.js';
import { InputError, codeOf, messageOf } from '@parlance/core';
import { LIMITS, describeLimit } from '../limits.js';

export interface Source {
  /** As the user would type it. */
  path: string;
  /** The path below the folder that all the inputs share, with forward slashes. */
  name: string;
  size: number;
  /** For text without a byte-order mark. UTF-8 if absent. */
  encoding?: string;
  /** Whether `path` itself holds the bytes, so that a reader may seek in it. */
  isSeekable?: boolean;
  open(): Readable | Promise<Readable>;
}

export interface Line {
  number: number;
  text: string;
}

const CHUNK_BYTES = 256 << 10;

export async function fileSource(path: string, encoding?: string): Promise<Source> {
  const stats = await stat(path).catch((error: unknown) => {
    throw new InputError(`${path}: ${codeOf(error) === 'ENOENT' ? 'no such file.' : messageOf(error)}`);
  });
  if (stats.isDirectory()) throw new InputError(`${path} is a folder, and a file is needed.`);
  if (!stats.isFile()) throw new InputError(`${path} is a pipe or a device. Save it as a file first.`);
  const open = (): Readable => createReadStream(path, { highWaterMark: CHUNK_BYTES });
  return { path, name: basename(path), size: stats.size, encoding, isSeekable: !/\.gz$/i.test(path), open };
}

/** In lower case, without the dot, and looking past `.gz`. */
export function extensionOf({ name }: Source): string {
  return /\.([^./]+)$/.exec(name.toLowerCase().replace(/\.gz$/, ''))?.[1] ?? '';
}

/** The name without its extension. */
export function stemOf({ name }: Source): string {
  return name.replace(/\.gz$/i, '').replace(/\.[^./]+$/, '');
}

export async function* readBytes(source: Source): AsyncGenerator<Buffer> {
  try {
    const raw = await source.open();
    const isGzipped = /\.gz$/i.test(source.name);
    const stream = isGzipped ? pipeline(raw, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined) : raw;
    yield* stream as AsyncIterable<Buffer>;
  } catch (error) {
    const cause = codeOf(error)?.startsWith('Z_')
      ? 'the compressed data is damaged or cut short'
      : 'cannot read it';
    throw new InputError(`${source.path}: ${cause} (${messageOf(error)}).`, { cause: error });
  }
}

export async function readAllBytes(source: Source): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const bytes of readBytes(source)) {
    parts.push(bytes);
    if ((size += bytes.length) <= LIMITS.wholeFile) continue;
    throw new InputError(`${source.path} is too large to read while it is compressed. Unpack it first.`);
  }
  return Buffer.concat(parts);
}

export function checkEncoding(encoding: string): void {
  try {
    new TextDecoder(encoding);
  } catch {
    throw new InputError(`"${encoding}" is not an encoding. Use a name such as windows-1252 or utf-16le.`);
  }
}

export async function* readText(source: Source): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const decode = (bytes: Buffer, stream: boolean): string => {
    decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? source.encoding ?? 'utf-8', { fatal: true });
    try {
      const text = decoder.decode(bytes, { stream });
      // Bytes are searched many times quicker than text that is not ASCII.
      if (!bytes.includes(0) || !text.includes('\0')) return text;
      // WebVTT's standard replaces a NUL. Several together mean another encoding, or damage.
      if (extensionOf(source) === 'vtt' && !/\0.?\0/s.test(text)) return text.replaceAll('\0', '\ufffd');
      throw new TypeError('It holds NUL characters.');
    } catch (error) {
      throw new InputError(
        `${source.path} is not ${decoder.encoding.toUpperCase()} text. Save it as UTF-8. If all the files are in one ` +
          'other encoding, ingest takes --encoding windows-1252 (usual for Excel) or --encoding utf-16le.',
        { cause: error },
      );
    }
  };
  for await (const bytes of readBytes(source)) yield decode(bytes, true);
  yield decode(Buffer.alloc(0), false);
}

/** At least the first few kilobytes. */
export async function readHead(source: Source): Promise<string> {
  const wanted = 64 << 10;
  let head = '';
  for await (const text of readText(source)) if ((head += text).length >= wanted) break;
  return head.slice(0, wanted);
}

export async function readWhole(source: Source): Promise<string> {
  let whole = '';
  for await (const text of readText(source)) {
    if ((whole += text).length <= LIMITS.wholeFile) continue;
    throw new InputError(
      `${source.path} is longer than ${describeLimit(LIMITS.wholeFile)}, the limit for a file of this format. ` +
        'Cut it into several files, or use JSONL.',
    );
  }
  return whole;
}

/** Every line, blank ones too, some at a time. A line ends at LF, CRLF or CR. */
export async function* readLines(source: Source): AsyncGenerator<Line[]> {
  let number = 0;
  let unfinished = '';
  let afterReturn = false;
  for await (const chunk of readText(source)) {
    if (!chunk) continue;
    const text: string = afterReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
    afterReturn = text.endsWith('\r');
    const pieces = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
    pieces[0] = unfinished + pieces[0];
    if (pieces[0].length > LIMITS.line) {
      throw new InputError(
        `${source.path}:${number + 1}: the line is longer than the limit of ${describeLimit(LIMITS.line)}.`,
      );
    }
    unfinished = pieces.pop() ?? '';
    if (pieces.length > 0) yield pieces.map((piece) => ({ number: ++number, text: piece }));
  }
  if (unfinished) yield [{ number: number + 1, text: unfinished }];
}

export function placeOf({ path }: Pick<Source, 'path'>, line: number | undefined): string {
  return line === undefined ? path : `${path}:${line}`;
}

/** A short, one-line quotation for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}...` : text);
}
