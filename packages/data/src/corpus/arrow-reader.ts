// Opens a corpus file without keeping its text. Arrow's own reader loads whole batches; this one finds where
// each column's buffers lie, loads the labels, and later fetches only the bytes of the rows asked for.
import { readSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { InputError, checkFormatVersion, checkSettings, messageOf, range } from '@parlance/core';
import { Message, type MessageHeader, type Schema } from 'apache-arrow';
import { type FileBlock, Footer } from 'apache-arrow/ipc/metadata/file';
import { type DocumentEntry, type LabelName, type Split } from '../document.js';
import { NO_TRIMMING, type Trimming, trimmingSchema } from '../text/trim.js';
import { refuseDamagedArrow } from './arrow-checksum.js';
import { FORMAT_VERSION, METADATA_KEY, corpusSchema, labelColumns } from './arrow-schema.js';
import type { Corpus } from './corpus.js';
import { type Content, indexedCorpus } from './indexed-corpus.js';

const MAGIC = 'ARROW1';
/** A message starts with a continuation marker and its length. */
const MESSAGE_PREFIX = 8;

/** File positions of a text column's buffers. */
interface TextColumn {
  validity?: number;
  offsets: number;
  bytes: number;
}

interface StoredBatch {
  firstRow: number;
  /** Row r holds utterances utteranceStarts[r] up to utteranceStarts[r + 1]. */
  utteranceStarts: Int32Array;
  utterances: TextColumn;
  metaStarts: Int32Array;
  meta: TextColumn;
}

class ArrowFile {
  constructor(
    readonly path: string,
    readonly handle: FileHandle,
    readonly size: number,
  ) {}

  /** Synchronous, because a trip through the thread pool costs more than a small cached read. */
  bytes(position: number, length: number): Buffer {
    if (!(position >= 0 && length >= 0 && position + length <= this.size)) {
      throw new RangeError('it points outside itself');
    }
    const buffer = Buffer.allocUnsafeSlow(length);
    if (readSync(this.handle.fd, buffer, 0, length, position) < length)
      throw new RangeError('it is cut short');
    return buffer;
  }

  integers(position: number, count: number): Int32Array {
    return new Int32Array(this.bytes(position, 4 * count).buffer);
  }

  texts(column: TextColumn, first: number, count: number): string[] {
    if (count === 0) return [];
    const offsets = this.integers(column.offsets + 4 * first, count + 1);
    const [start] = offsets;
    const bytes = this.bytes(column.bytes + start, offsets[count] - start);
    const texts: string[] = [];
    for (let index = 0; index < count; index++) {
      texts.push(bytes.toString('utf8', offsets[index] - start, offsets[index + 1] - start));
    }
    return texts;
  }

  nullableTexts(column: TextColumn, count: number): (string | undefined)[] {
    const texts = this.texts(column, 0, count);
    if (column.validity === undefined) return texts;
    const bits = this.bytes(column.validity, Math.ceil(count / 8));
    return texts.map((text, row) => (bits[row >> 3] & (1 << (row & 7)) ? text : undefined));
  }

  notACorpus(cause: string): InputError {
    return new InputError(
      `${this.path} is not a Parlance corpus: ${cause}. Make one with "parlance ingest ${this.path} --out corpus.arrow".`,
    );
  }

  explain(error: unknown): InputError {
    if (error instanceof InputError) return error;
    return new InputError(`${this.path} is damaged (${messageOf(error)}). Copy or ingest it again.`, {
      cause: error,
    });
  }
}

export async function openArrow(path: string): Promise<Corpus> {
  await refuseDamagedArrow(path);
  const handle = await open(path);
  const stats = await handle.stat();
  const file = new ArrowFile(path, handle, stats.size);
  try {
    if (!stats.isFile()) throw file.notACorpus(stats.isDirectory() ? 'it is a folder' : 'it is not a file');
    const footer = readFooter(file);
    const { trimming, labelNames } = readSchema(file, footer.schema);
    const entries: DocumentEntry[] = [];
    const batchOfRow: StoredBatch[] = [];
    for (const block of footer.recordBatches()) {
      const batch = readBatch(file, block, labelNames, entries);
      while (batchOfRow.length < entries.length) batchOfRow.push(batch);
    }
    return indexedCorpus(path, trimming, entries, {
      read: (rows) => rows.map((row) => readContent(file, batchOfRow[row], row)),
      close: () => handle.close(),
    });
  } catch (error) {
    await handle.close();
    throw file.explain(error);
  }
}

function readFooter(file: ArrowFile): Footer {
  if (file.size < MAGIC.length || file.bytes(0, MAGIC.length).toString() !== MAGIC) {
    throw file.notACorpus('it is not an Arrow file');
  }
  const tailSize = 4 + MAGIC.length;
  const tail = file.bytes(file.size - tailSize, tailSize);
  if (tail.toString('latin1', 4) !== MAGIC) throw new RangeError('it is cut short');
  const length = tail.readInt32LE(0);
  return Footer.decode(file.bytes(file.size - tailSize - length, length));
}

function readSchema(
  file: ArrowFile,
  schema: Schema,
): { trimming: Trimming; labelNames: readonly LabelName[] } {
  const stored = JSON.parse(schema.metadata.get(METADATA_KEY) ?? '{}') as Record<string, unknown>;
  if (stored.kind !== 'corpus') throw file.notACorpus('it is an Arrow file of another kind');
  checkFormatVersion(file.path, stored.formatVersion, FORMAT_VERSION);
  const formatVersion = stored.formatVersion as number;
  const columns = ({ fields }: Schema): string => fields.map(String).join();
  if (columns(schema) !== columns(corpusSchema(NO_TRIMMING, formatVersion))) {
    throw file.notACorpus('another program has changed its columns');
  }
  return {
    trimming: checkSettings(trimmingSchema, stored.trimming, file.path),
    labelNames: labelColumns(formatVersion),
  };
}

/** Appends the batch's rows to `entries`. */
function readBatch(
  file: ArrowFile,
  block: FileBlock,
  labelNames: readonly LabelName[],
  entries: DocumentEntry[],
): StoredBatch {
  const metadata = file.bytes(block.offset + MESSAGE_PREFIX, block.metaDataLength - MESSAGE_PREFIX);
  const header = (Message.decode(metadata) as Message<MessageHeader.RecordBatch>).header();
  if (header.compression) throw file.notACorpus('another program has compressed it');
  const { length, buffers } = header;

  // Buffers follow the schema's order: validity, then values for numbers, or offsets and bytes for text.
  let next = 0;
  const take = (): number => block.offset + block.metaDataLength + buffers[next++].offset;
  const takeValues = (count: number): Int32Array => {
    next++;
    return file.integers(take(), length > 0 ? count : 0);
  };
  const takeText = (): TextColumn => {
    const hasNulls = buffers[next].length > 0;
    const validity = take();
    return { validity: hasNulls ? validity : undefined, offsets: take(), bytes: take() };
  };

  const ids = file.texts(takeText(), 0, length);
  const labels = labelNames.map(() => file.nullableTexts(takeText(), length));
  const splits = file.nullableTexts(takeText(), length);
  const utteranceStarts = takeValues(length + 1);
  const utterances = takeText();
  const meta = takeText();
  const utteranceCounts = takeValues(length);
  const wordCounts = takeValues(length);
  const hashes = file.texts(takeText(), 0, length);

  const firstRow = entries.length;
  for (const row of range(length)) {
    const entry: DocumentEntry = {
      id: ids[row],
      utteranceCount: utteranceCounts[row],
      wordCount: wordCounts[row],
      textHash: hashes[row],
    };
    labelNames.forEach((name, column) => {
      if (labels[column][row] !== undefined) entry[name] = labels[column][row];
    });
    if (splits[row] !== undefined) entry.split = splits[row] as Split;
    entries.push(entry);
  }
  const metaStarts = file.integers(meta.offsets, length > 0 ? length + 1 : 0);
  return { firstRow, utteranceStarts, utterances, metaStarts, meta };
}

function readContent(file: ArrowFile, batch: StoredBatch, corpusRow: number): Content {
  const row = corpusRow - batch.firstRow;
  const first = batch.utteranceStarts[row];
  try {
    const utterances = file.texts(batch.utterances, first, batch.utteranceStarts[row + 1] - first);
    if (batch.metaStarts[row] === batch.metaStarts[row + 1]) return { utterances };
    return { utterances, meta: JSON.parse(file.texts(batch.meta, row, 1)[0]) as Content['meta'] };
  } catch (error) {
    throw file.handle.fd < 0 ? new Error(`${file.path} was read after it was closed.`) : file.explain(error);
  }
}
