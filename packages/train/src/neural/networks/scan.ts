import { reportProgress } from '@parlance/core';
import type { Document } from '@parlance/data';
import type { NetworkContext } from '../network.js';

/** Shows each training document to `visit`, without holding the corpus in memory. */
export async function scanTraining(
  context: NetworkContext,
  visit: (document: Document, row: number) => void,
): Promise<void> {
  const { corpus, rows } = context;
  let done = 0;
  for await (const documents of corpus.batches(rows)) {
    for (const document of documents) visit(document, rows[done++]);
    await reportProgress(context, { task: 'counting words', done, total: rows.length });
  }
}
