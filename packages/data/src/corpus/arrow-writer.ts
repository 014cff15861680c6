// Streams documents into a corpus file, a few megabytes at a time.
import { open } from 'node:fs/promises';
import { InputError, type TaskOptions, reportProgress } from '@parlance/core';
import { Int32, type RecordBatch, RecordBatchReader, type Schema, makeData } from 'apache-arrow';
import { type Document, LABEL_NAMES, type Split } from '../document.js';
import type { Trimming } from '../text/trim.js';
import { batchOf, refuseDamagedArrow, textColumn, writeArrowFile } from './arrow-file.js';
import { UTTERANCES_TYPE, corpusSchema } from './arrow-schema.js';
import { utteranceColumn } from './utterance-column.js';

const BATCH_CHARACTERS = 2 << 20;
const BATCH_DOCUMENTS = 4096;

export async function writeArrow(
  path: string,
  documents: Iterable<Document> | AsyncIterable<Document>,
  trimming: Trimming,
): Promise<void> {
  const schema = corpusSchema(trimming);
  async function* batches(): AsyncGenerator<RecordBatch> {
    const ids = new Set<string>();
    let pending: Document[] = [];
    let characters = 0;
    for await (const document of documents) {
      if (ids.has(document.id)) throw new InputError(`Two documents have the id "${document.id}".`);
      ids.add(document.id);
      pending.push(document);
      for (const utterance of document.utterances) characters += utterance.length;
      if (characters < BATCH_CHARACTERS && pending.length < BATCH_DOCUMENTS) continue;
      yield recordBatch(schema, pending);
      pending = [];
      characters = 0;
    }
    if (pending.length > 0) yield recordBatch(schema, pending);
  }
  await writeArrowFile(path, schema, batches());
}

export async function rewriteSplits(
  source: string,
  path: string,
  splits: readonly (Split | undefined)[],
  task: TaskOptions,
): Promise<void> {
  // Or the copy would vouch for the damage with a new checksum.
  await refuseDamagedArrow(source);
  const input = await open(source);
  try {
    const reader = await RecordBatchReader.from(input);
    const { schema } = await reader.open();
    const column = schema.fields.findIndex(({ name }) => name === 'split');
    async function* batches(): AsyncGenerator<RecordBatch> {
      let done = 0;
      for await (const { data, numRows } of reader) {
        const own = textColumn(splits.slice(done, (done += numRows)));
        yield batchOf(schema, numRows, data.children.with(column, own));
        await reportProgress(task, { task: 'writing', done, total: splits.length });
      }
      if (done !== splits.length)
        throw new InputError(`${source} has ${done} documents, not ${splits.length}.`);
    }
    await writeArrowFile(path, schema, batches());
  } finally {
    await input.close();
  }
}

function recordBatch(schema: Schema, documents: readonly Document[]): RecordBatch {
  const { column, measures } = utteranceColumn(documents.map(({ utterances }) => utterances));
  const starts = new Int32Array(documents.length + 1);
  measures.forEach(({ utteranceCount }, row) => (starts[row + 1] = starts[row] + utteranceCount));
  const { length } = documents;
  const children = [
    ...(['id', ...LABEL_NAMES, 'split'] as const).map((name) =>
      textColumn(documents.map((row) => row[name])),
    ),
    makeData({ type: UTTERANCES_TYPE, length, valueOffsets: starts, child: column }),
    textColumn(documents.map(({ meta }) => meta && JSON.stringify(meta))),
    ...(['utteranceCount', 'wordCount'] as const).map((name) =>
      makeData({ type: new Int32(), length, data: Int32Array.from(measures, (measure) => measure[name]) }),
    ),
    textColumn(measures.map(({ textHash }) => textHash)),
  ];
  return batchOf(schema, length, children);
}
