// An embeddings file: Arrow IPC, with a document's id, labels and vector in each row.
import type { RecordBatch } from 'apache-arrow';
import { LABEL_NAMES } from '../document.js';
import type { Corpus } from './corpus.js';

const FORMAT_VERSION = 1;
const TEXT_COLUMNS = ['id', ...LABEL_NAMES, 'split'] as const;

export interface EmbeddingSource {
  /** Supplies the labels. */
  corpus: Corpus;
  dimension: number;
  /** What made the vectors. It is kept in the file's metadata. */
  model: Record<string, string>;
}

/** Writes each batch as it comes, so memory does not grow with the corpus. */
export async function writeEmbeddings(
  path: string,
  batches: AsyncIterable<{ ids: string[]; vectors: Float32Array[] }>,
  { corpus, dimension, model }: EmbeddingSource,
): Promise<void> {
  const { Field, FixedSizeList, Float32, Schema, Utf8, makeData } = await import('apache-arrow');
  const { METADATA_KEY } = await import('./arrow-schema.js');
  const { batchOf, textColumn, writeArrowFile } = await import('./arrow-file.js');
  const vectorType = new FixedSizeList(dimension, new Field('item', new Float32(), true));
  const metadata = { kind: 'embeddings', formatVersion: FORMAT_VERSION, model, corpusHash: corpus.hash() };
  const schema = new Schema(
    [
      ...TEXT_COLUMNS.map((name) => new Field(name, new Utf8(), name !== 'id')),
      new Field('embedding', vectorType, false),
    ],
    new Map([[METADATA_KEY, JSON.stringify(metadata)]]),
  );

  async function* recordBatches(): AsyncGenerator<RecordBatch> {
    for await (const { ids, vectors } of batches) {
      const { length } = ids;
      const entries = ids.map((id) => corpus.entries[corpus.rowOf(id)!]);
      const values = new Float32Array(length * dimension);
      vectors.forEach((vector, row) => values.set(vector, row * dimension));
      const children = [
        ...TEXT_COLUMNS.map((name) => textColumn(entries.map((entry) => entry[name]))),
        makeData({ type: vectorType, length, child: makeData({ type: new Float32(), data: values }) }),
      ];
      yield batchOf(schema, length, children);
    }
  }
  await writeArrowFile(path, schema, recordBatches());
}
