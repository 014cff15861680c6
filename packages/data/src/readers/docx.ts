// Word documents, as Teams, Meet and transcribers save them: the text is taken out and read as any text file is.
import { Readable } from 'node:stream';
import { InputError, messageOf } from '@parlance/core';
import { type Source, readAllBytes, readWhole } from '../files/source.js';
import { walkXml } from '../files/xml.js';
import { srtReader, webVttReader } from './cues/subtitles.js';
import { peekAt } from './peek.js';
import type { PassageReader } from './reader.js';
import { csvReader } from './tables.js';
import { dialogueReader, plainTextReader } from './text.js';
import { asPassageReader } from './transcript.js';

const BREAKS = new Map(Object.entries({ 'w:br': '\n', 'w:cr': '\n', 'w:tab': '\t', 'w:noBreakHyphen': '-' }));
/** A drawing's copy for older programs, text that was moved elsewhere, and readings above Japanese words. */
const REPEATS = ['mc:Fallback', 'w:moveFrom', 'w:del', 'w:rt'];

export const docxReader: PassageReader = {
  kind: 'transcript',
  extensions: ['docx'],
  isNamedByFolder: true,
  async *read(source, context) {
    const bytes = Buffer.from(textOf(await bodyOf(source), source.path));
    const text: Source = {
      path: source.path,
      name: 'document.txt',
      size: bytes.length,
      open: () => Readable.from([bytes]),
    };
    const options = { ...context.options, rows: context.options.rows ?? 'utterances' };
    const peek = peekAt(text, options);
    for (const reader of [webVttReader, csvReader, srtReader, dialogueReader, plainTextReader]) {
      if (!((await reader.recognises?.(text, peek)) ?? true)) continue;
      const passages = [];
      for await (const batch of asPassageReader(reader).read(text, { ...context, options }))
        passages.push(batch);
      yield passages.flat();
      return;
    }
  },
};

async function bodyOf(source: Source): Promise<string> {
  const { default: yauzl } = await import('yauzl');
  const bytes = await readAllBytes(source);
  try {
    const archive = await yauzl.fromBufferPromise(bytes, { autoClose: false });
    for await (const entry of archive.eachEntry()) {
      // Word on the web writes document2.xml.
      if (!/^word\/document\d*\.xml$/.test(entry.fileName)) continue;
      const open = (): Promise<Readable> => archive.openReadStreamPromise(entry);
      return await readWhole({ path: source.path, name: entry.fileName, size: entry.uncompressedSize, open });
    }
    throw new Error('it has no word/document.xml');
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${source.path} is not a Word document, is damaged, or has a password (${messageOf(error)}).`,
      { cause: error },
    );
  }
}

/** A line for each paragraph, and for each row of a table, with tabs between its cells. */
function textOf(xml: string, path: string): string {
  const pieces: string[] = [];
  const isShown = (parents: readonly string[]): boolean => !parents.some((name) => REPEATS.includes(name));
  walkXml(xml, path, {
    open(name, _, parents) {
      const mark = parents.at(-1) === 'w:r' && isShown(parents) ? BREAKS.get(name) : undefined;
      if (mark) pieces.push(mark !== '-' && parents.includes('w:tc') ? ' ' : mark);
    },
    text(text, parents) {
      if (parents.at(-1) === 'w:t' && isShown(parents)) pieces.push(text);
    },
    close(name, parents) {
      if (!isShown(parents)) return;
      if (name === 'w:p') pieces.push(parents.includes('w:tc') ? ' ' : '\n');
      else if (name === 'w:tc') pieces.splice(-1, 1, '\t');
      else if (name === 'w:tr') pieces.splice(-1, 1, '\n');
    },
  });
  return pieces.join('');
}
