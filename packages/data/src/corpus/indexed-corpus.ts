// A Corpus over labels in memory and any store of text.
import { createHash } from 'node:crypto';
import { InputError, range } from '@parlance/core';
import {
  type Document,
  type DocumentEntry,
  type DocumentLabels,
  LABEL_NAMES,
  type Split,
} from '../document.js';
import { measureText } from '../text/measure.js';
import { NO_TRIMMING, type Trimming } from '../text/trim.js';
import type { Corpus } from './corpus.js';

export type Content = Pick<Document, 'utterances' | 'meta'>;

export interface TextStore {
  read(rows: readonly number[]): Content[] | Promise<Content[]>;
  close(): Promise<void>;
}

const BATCH_DOCUMENTS = 256;
const BATCH_WORDS = 500_000;

/** The labels that are set, and nothing else. */
export function labelsOf(source: DocumentLabels): DocumentLabels {
  const labels: DocumentLabels = { id: source.id };
  for (const name of LABEL_NAMES) if (source[name] !== undefined) labels[name] = source[name];
  if (source.split !== undefined) labels.split = source.split;
  return labels;
}

/** A corpus over these labels and any store of text, such as a database or a changed view of another corpus. */
export function indexedCorpus(
  name: string,
  trimming: Trimming,
  entries: readonly DocumentEntry[],
  store: TextStore,
): Corpus {
  const rowsById = new Map<string, number>();
  entries.forEach(({ id }, row) => {
    if (rowsById.has(id)) throw new InputError(`${name}: two documents have the id "${id}".`);
    rowsById.set(id, row);
  });
  let hash: string | undefined;

  const read = async (rows: readonly number[]): Promise<Document[]> => {
    for (const row of rows) if (!entries[row]) throw new RangeError(`${name} has no row ${row}.`);
    const contents = await store.read(rows);
    return rows.map((row, index) => {
      const { utterances, meta } = contents[index];
      return { ...labelsOf(entries[row]), utterances, ...(meta && { meta }) };
    });
  };

  return {
    name,
    trimming,
    entries,
    hash: () => (hash ??= hashEntries(entries)),
    rowOf: (id) => rowsById.get(id),
    rowsIn: (split) => range(entries.length).filter((row) => entries[row].split === split),
    read,
    async *batches(rows = range(entries.length)) {
      for (let start = 0, end = 0; start < rows.length; start = end) {
        let words = 0;
        while (end < rows.length && end - start < BATCH_DOCUMENTS && words < BATCH_WORDS) {
          words += entries[rows[end++]]?.wordCount ?? 0;
        }
        yield await read(rows.slice(start, end));
      }
    },
    close: () => store.close(),
  };
}

function hashEntries(entries: readonly DocumentEntry[]): string {
  const hash = createHash('sha256');
  for (const { id, speaker, conversation, topic, gender, role, domain, split, textHash } of entries) {
    const fields = [id, speaker, conversation, topic, gender, role, split, textHash];
    // Runs record this hash, so it must stay the same for corpora from before there were domains.
    if (domain !== undefined) fields.push(domain);
    hash.update(JSON.stringify(fields));
  }
  return hash.digest('hex');
}

/** A corpus of documents that are already in memory. `trimming` says what was done to them; it is not applied. */
export function memoryCorpus(documents: readonly Document[], trimming: Trimming = NO_TRIMMING): Corpus {
  const entries = documents.map((document) => ({
    ...labelsOf(document),
    ...measureText(document.utterances),
  }));
  return indexedCorpus('the corpus', trimming, entries, {
    read: (rows) => rows.map((row) => ({ ...documents[row], utterances: [...documents[row].utterances] })),
    close: () => Promise.resolve(),
  });
}

/** The same documents with other splits, one for each row. Closing either corpus closes both. */
export function withSplits(corpus: Corpus, splits: readonly (Split | undefined)[]): Corpus {
  if (splits.length !== corpus.entries.length) {
    throw new InputError(`${corpus.name} has ${corpus.entries.length} documents, not ${splits.length}.`);
  }
  const entries = corpus.entries.map((entry, row) => ({ ...entry, split: splits[row] }));
  return indexedCorpus(corpus.name, corpus.trimming, entries, corpus);
}
