// Streams documents into a corpus file, a few megabytes at a time.
import { appendFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { InputError, type TaskOptions, reportProgress } from '@parlance/core';
import {
  AsyncByteQueue,
  type Data,
  Int32,
  RecordBatch,
  RecordBatchFileWriter,
  RecordBatchReader,
  type Schema,
  Struct,
  Utf8,
  makeData,
} from 'apache-arrow';
import { type Document, LABEL_NAMES, type Split } from '../document.js';
import { measureText } from '../text/measure.js';
import type { Trimming } from '../text/trim.js';
import { UTTERANCES_TYPE, corpusSchema } from './arrow-schema.js';

const BATCH_CHARACTERS = 2 << 20;
const BATCH_DOCUMENTS = 4096;

/** Arrow's own queue would keep every byte until it is read. */
export class FileSink extends AsyncByteQueue {
  constructor(readonly descriptor: number) {
    super();
  }

  override write(bytes: Uint8Array): void {
    appendFileSync(this.descriptor, bytes);
  }
}

export async function writeArrow(
  path: string,
  documents: Iterable<Document> | AsyncIterable<Document>,
  trimming: Trimming,
): Promise<void> {
  const file = await open(path, 'w');
  try {
    const schema = corpusSchema(trimming);
    const writer = new RecordBatchFileWriter().reset(new FileSink(file.fd), schema);
    const ids = new Set<string>();
    let pending: Document[] = [];
    let characters = 0;
    for await (const document of documents) {
      if (ids.has(document.id)) throw new InputError(`Two documents have the id "${document.id}".`);
      ids.add(document.id);
      pending.push(document);
      for (const utterance of document.utterances) characters += utterance.length;
      if (characters < BATCH_CHARACTERS && pending.length < BATCH_DOCUMENTS) continue;
      writer.write(recordBatch(schema, pending));
      pending = [];
      characters = 0;
    }
    if (pending.length > 0) writer.write(recordBatch(schema, pending));
    writer.finish();
  } finally {
    await file.close();
  }
}

export async function rewriteSplits(
  source: string,
  path: string,
  splits: readonly (Split | undefined)[],
  task: TaskOptions,
): Promise<void> {
  const input = await open(source);
  try {
    const reader = await RecordBatchReader.from(input);
    const { schema } = await reader.open();
    const column = schema.fields.findIndex(({ name }) => name === 'split');
    const file = await open(path, 'w');
    try {
      const writer = new RecordBatchFileWriter().reset(new FileSink(file.fd), schema);
      let done = 0;
      for await (const { data, numRows: length } of reader) {
        const children = data.children.with(column, textColumn(splits.slice(done, (done += length))));
        writer.write(
          new RecordBatch(schema, makeData({ type: new Struct(schema.fields), length, children })),
        );
        await reportProgress(task, { task: 'writing', done, total: splits.length });
      }
      if (done !== splits.length)
        throw new InputError(`${source} has ${done} documents, not ${splits.length}.`);
      writer.finish();
    } finally {
      await file.close();
    }
  } finally {
    await input.close();
  }
}

function recordBatch(schema: Schema, documents: readonly Document[]): RecordBatch {
  const measures = documents.map(({ utterances }) => measureText(utterances));
  const starts = new Int32Array(documents.length + 1);
  const utterances: string[] = [];
  documents.forEach((document, row) => {
    for (const utterance of document.utterances) utterances.push(utterance);
    starts[row + 1] = utterances.length;
  });
  const { length } = documents;
  const children = [
    ...(['id', ...LABEL_NAMES, 'split'] as const).map((name) =>
      textColumn(documents.map((row) => row[name])),
    ),
    makeData({ type: UTTERANCES_TYPE, length, valueOffsets: starts, child: textColumn(utterances) }),
    textColumn(documents.map(({ meta }) => meta && JSON.stringify(meta))),
    ...(['utteranceCount', 'wordCount'] as const).map((name) =>
      makeData({ type: new Int32(), length, data: Int32Array.from(measures, (measure) => measure[name]) }),
    ),
    textColumn(measures.map(({ textHash }) => textHash)),
  ];
  return new RecordBatch(schema, makeData({ type: new Struct(schema.fields), length, children }));
}

/** Several times quicker than Arrow's builder, which encodes each string into an array of its own. */
export function textColumn(values: readonly (string | undefined)[]): Data<Utf8> {
  let characters = 0;
  for (const value of values) characters += value?.length ?? 0;
  // UTF-8 takes at most three bytes for a UTF-16 unit.
  const room = Buffer.allocUnsafe(3 * characters);
  const valueOffsets = new Int32Array(values.length + 1);
  const nullBitmap = new Uint8Array(Math.ceil(values.length / 64) * 8);
  let nullCount = 0;
  let size = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === undefined) nullCount++;
    else nullBitmap[row >> 3] |= 1 << (row & 7);
    if (value) size += room.write(value, size);
    valueOffsets[row + 1] = size;
  }
  const data = room.subarray(0, size);
  return makeData({ type: new Utf8(), length: values.length, nullCount, nullBitmap, valueOffsets, data });
}
