// Tables in columns: Parquet and Arrow. Their libraries are loaded on first use.
import { open } from 'node:fs/promises';
import { InputError, checkFormatVersion, checkSettings, messageOf } from '@parlance/core';
import { refuseDamagedArrow } from '../corpus/arrow-checksum.js';
import { type JsonObject, isObject, parseJson } from '../files/json.js';
import { type Source, readAllBytes, readBytes } from '../files/source.js';
import { trimmingSchema } from '../text/trim.js';
import type { PassageReader, ReadContext } from './reader.js';
import type { Row } from './row-shapes.js';
import { readRows } from './rows.js';

const ROWS_AT_A_TIME = 512;

export const parquetReader: PassageReader = {
  kind: 'table',
  extensions: ['parquet', 'pq'],
  read: (source, context) => readRows(source, numbered(source, 'Parquet', parquetGroups(source)), context),
};

export const arrowReader: PassageReader = {
  kind: 'table',
  extensions: ['arrow', 'arrows', 'feather', 'ipc'],
  // It is usually the result of an earlier ingest of this very folder.
  passesOver: async (source) =>
    (await isParlanceFile(source)) ? 'written by Parlance (name it to have it read)' : undefined,
  read: (source, context) =>
    readRows(source, numbered(source, 'Arrow', arrowBatches(source, context)), context),
};

/** An Arrow file starts with its schema, whose metadata is plain JSON. */
async function isParlanceFile(source: Source): Promise<boolean> {
  for await (const head of readBytes(source)) {
    return /\{"kind":"(?:corpus|embeddings)","formatVersion":/.test(head.toString('latin1'));
  }
  return false;
}

async function* parquetGroups(source: Source): AsyncGenerator<Iterable<unknown>> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } = await import('hyparquet');
  const { compressors } = await import('hyparquet-compressors');
  const file = source.isSeekable
    ? await asyncBufferFromFile(source.path)
    : new Uint8Array(await readAllBytes(source)).buffer;
  const metadata = await parquetMetadataAsync(file);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    yield await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd });
    rowStart = rowEnd;
  }
}

async function* arrowBatches(source: Source, context: ReadContext): AsyncGenerator<Iterable<unknown>> {
  const { RecordBatchReader } = await import('apache-arrow');
  const { FORMAT_VERSION, METADATA_KEY } = await import('../corpus/arrow-schema.js');
  (await import('./arrow-codecs.js')).registerCodecs();
  if (source.isSeekable) await refuseDamagedArrow(source.path);
  const handle = source.isSeekable ? await open(source.path) : undefined;
  try {
    const reader = handle
      ? await RecordBatchReader.from(handle)
      : RecordBatchReader.from(await readAllBytes(source));
    await reader.open();
    const stored = parseJson(reader.schema.metadata.get(METADATA_KEY) ?? '{}', source.path);
    if (isObject(stored) && stored.kind === 'corpus') {
      checkFormatVersion(source.path, stored.formatVersion, FORMAT_VERSION);
      context.onTrimmed?.(checkSettings(trimmingSchema, stored.trimming, source.path));
    }
    for await (const batch of reader) yield batch;
  } finally {
    await handle?.close();
  }
}

async function* numbered(
  source: Source,
  format: string,
  groups: AsyncIterable<Iterable<unknown>>,
): AsyncGenerator<Row[]> {
  let line = 0;
  let rows: Row[] = [];
  try {
    for await (const group of groups) {
      for (const row of group) {
        if (rows.push({ line: ++line, value: plain(row) as JsonObject }) < ROWS_AT_A_TIME) continue;
        yield rows;
        rows = [];
      }
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${source.path} is not ${format}, or is damaged (${messageOf(error)}).`, {
      cause: error,
    });
  }
  yield rows;
}

/** Arrow's vectors and rows, dates and 64-bit integers as the values that JSON has. */
function plain(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(plain);
  if ('toJSON' in value && typeof value.toJSON === 'function')
    return plain((value.toJSON as () => unknown)());
  if (ArrayBuffer.isView(value)) return Array.from(value as Uint8Array, plain);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}
