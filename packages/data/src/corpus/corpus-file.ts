// Opening and writing corpus files. Arrow is loaded on first use.
import { existsSync } from 'node:fs';
import { InputError, type TaskOptions, reportProgress } from '@parlance/core';
import type { Document, Split } from '../document.js';
import { NO_TRIMMING, type Trimming } from '../text/trim.js';
import type { Corpus } from './corpus.js';

/** Checks the file against its checksum, loads the labels and leaves the text on disk. Close the corpus when done. */
export async function openCorpus(path: string): Promise<Corpus> {
  if (!existsSync(path)) throw new InputError(`${path}: no such file. "parlance ingest" makes a corpus.`);
  const { openArrow } = await import('./arrow-reader.js');
  return openArrow(path);
}

/** `trimming` records what was done to the documents; it is not applied. */
export async function writeCorpus(
  path: string,
  documents: Iterable<Document> | AsyncIterable<Document>,
  { trimming = NO_TRIMMING }: { trimming?: Trimming } = {},
): Promise<void> {
  const { writeArrow } = await import('./arrow-writer.js');
  await writeArrow(path, documents, trimming);
}

/** Writes a corpus to a file, a batch at a time: for instance the result of `withSplits`. */
export async function saveCorpus(path: string, corpus: Corpus, task: TaskOptions = {}): Promise<void> {
  async function* documents(): AsyncGenerator<Document> {
    let done = 0;
    for await (const batch of corpus.batches()) {
      yield* batch;
      done += batch.length;
      await reportProgress(task, { task: 'writing', done, total: corpus.entries.length });
    }
  }
  await writeCorpus(path, documents(), { trimming: corpus.trimming });
}

/** Copies a corpus file with other splits, one for each row. Far quicker than `saveCorpus`: the text is not decoded. */
export async function copyWithSplits(
  source: string,
  path: string,
  splits: readonly (Split | undefined)[],
  task: TaskOptions = {},
): Promise<void> {
  const { rewriteSplits } = await import('./arrow-writer.js');
  await rewriteSplits(source, path, splits, task);
}
