import { reportProgress } from '@parlance/core';
import type { Document } from '@parlance/data';
import type { NetworkContext } from '../network.js';

/** Each training document in turn, without holding the corpus in memory. */
export async function* trainingDocuments(
  context: NetworkContext,
): AsyncGenerator<Document & { speaker: string; row: number }> {
  const { corpus, rows } = context;
  let done = 0;
  for await (const documents of corpus.batches(rows)) {
    for (const document of documents)
      yield { ...document, speaker: document.speaker ?? '', row: rows[done++] };
    await reportProgress(context, { task: 'counting words', done, total: rows.length });
  }
}
