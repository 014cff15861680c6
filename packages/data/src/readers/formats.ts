// Every format, and how a file is matched to one.
import { InputError } from '@parlance/core';
import { columnName, findHeader } from '../files/csv.js';
import { type Source, extensionOf, readHead } from '../files/source.js';
import { awsTranscribeReader } from './aws-transcribe.js';
import { arrowReader, parquetReader } from './columnar.js';
import { convoKitReader } from './convokit.js';
import { fisherBbnReader, fisherLdcReader } from './fisher.js';
import { otterReader } from './otter.js';
import { panReader } from './pan.js';
import type { ReadOptions, Reader } from './reader.js';
import { hasText } from './rows.js';
import { srtReader, webVttReader } from './subtitles.js';
import { swdaReader } from './swda.js';
import { csvReader, jsonLinesReader, jsonReader, textTable } from './tables.js';
import { dialogueReader, plainTextReader } from './text.js';
import { whisperReader } from './whisper.js';

/** In the order in which they are tried: the particular before the general. */
export const READERS = {
  swda: swdaReader,
  'fisher-ldc': fisherLdcReader,
  'fisher-bbn': fisherBbnReader,
  pan: panReader,
  convokit: convoKitReader,
  'aws-transcribe': awsTranscribeReader,
  whisperx: whisperReader,
  json: jsonReader,
  jsonl: jsonLinesReader,
  csv: csvReader,
  parquet: parquetReader,
  arrow: arrowReader,
  vtt: webVttReader,
  srt: srtReader,
  otter: otterReader,
  dialogue: dialogueReader,
  text: plainTextReader,
} as const satisfies Record<string, Reader>;

export type Format = keyof typeof READERS;
export const FORMATS = Object.keys(READERS) as Format[];

const OTHER_NAMES = new Map<string, Format>(
  Object.entries({
    tsv: 'csv',
    webvtt: 'vtt',
    zoom: 'vtt',
    teams: 'vtt',
    whisper: 'whisperx',
    aws: 'aws-transcribe',
    txt: 'text',
    fisher: 'fisher-ldc',
  } as const),
);

export function formatNamed(name: string): Format {
  const lower = name.toLowerCase();
  const format = FORMATS.find((known) => known === lower) ?? OTHER_NAMES.get(lower);
  if (!format) throw new InputError(`"${name}" is not a format. Use one of: ${FORMATS.join(', ')}.`);
  return format;
}

export function headOnce(source: Source): () => Promise<string> {
  let head: Promise<string> | undefined;
  return () => (head ??= readHead(source));
}

export async function recognise(
  source: Source,
  head: () => Promise<string>,
  options: ReadOptions,
): Promise<Format | undefined> {
  const extension = extensionOf(source);
  for (const format of FORMATS) {
    const reader: Reader = READERS[format];
    if (!reader.extensions.includes(extension) || !(await reader.recognises(source, head))) continue;
    // Excel saves "Unicode text" and tab-delimited tables as .txt.
    const mayBeTable = format === 'text' || format === 'dialogue';
    return mayBeTable &&
      (findHeader(await head(), textTable(options))?.names.length ?? 0) > 1 &&
      /^[^\r\n]*\t/.test(await head())
      ? 'csv'
      : format;
  }
  return undefined;
}

/** Whether a table that turned up in a folder is about something else, such as a list of calls. */
export async function lacksText(
  format: Format,
  head: () => Promise<string>,
  options: ReadOptions,
): Promise<boolean> {
  if (format === 'csv') return !findHeader(await head(), textTable(options));
  if (format !== 'json' && format !== 'jsonl') return false;
  // Only a row's own keys count, not those of the objects inside it.
  const keys: string[] = [];
  let depth = 0;
  for (const [token, key] of (await head()).matchAll(/"((?:[^"\\]|\\.)*)"\s*:|"(?:[^"\\]|\\.)*"?|[{}]/g)) {
    if (token === '{' || token === '}') depth += token === '{' ? 1 : -1;
    else if (key !== undefined && depth === 1) keys.push(columnName(key));
  }
  return !hasText(keys, options);
}

export function unknownFormat({ path }: Source): InputError {
  const advice = /\.(?:xlsx?|ods|numbers)$/i.test(path)
    ? 'Save the sheet as CSV.'
    : /\.(?:docx?|pdf|rtf)$/i.test(path)
      ? 'Save it as plain text.'
      : /\.(?:tar|tgz|xz|bz2|7z|zst|tar\.gz)$/i.test(path)
        ? 'Unpack it first.'
        : `Name its format with --format: ${FORMATS.join(', ')}.`;
  return new InputError(`${path} is in no format that Parlance recognises. ${advice}`);
}
