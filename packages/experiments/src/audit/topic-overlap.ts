// How much two documents talk about the same things, measured without labels or a stop list.
import { type TaskOptions, reportProgress } from '@parlance/core';
import type { Corpus } from '@parlance/data';

/** A word in more than this share of the documents is taken for a function word. */
const MAX_DOCUMENT_SHARE = 0.25;

export type TopicOverlap = (left: string, right: string) => number;

/** Gives the Jaccard overlap of the content words of any two of these rows, by document id. */
export async function topicOverlap(
  corpus: Corpus,
  rows: readonly number[],
  options: TaskOptions,
): Promise<TopicOverlap> {
  const numbers = new Map<string, number>();
  const documentCounts: number[] = [];
  const wordsOf = new Map<string, Uint32Array>();
  for await (const documents of corpus.batches(rows)) {
    await reportProgress(options, { task: 'counting words', done: wordsOf.size, total: rows.length });
    for (const { id, utterances } of documents) {
      const words = new Set(
        utterances
          .join(' ')
          .toLowerCase()
          .match(/[\p{Script=Han}]|[\p{L}\p{M}]+/gu),
      );
      for (const word of words) if (!numbers.has(word)) numbers.set(word, documentCounts.push(0) - 1);
      const numbered = Uint32Array.from(words, (word) => numbers.get(word)!).sort();
      for (const word of numbered) documentCounts[word]++;
      wordsOf.set(id, numbered);
    }
  }
  const limit = Math.max(2, MAX_DOCUMENT_SHARE * rows.length);
  for (const [id, words] of wordsOf)
    wordsOf.set(
      id,
      words.filter((word) => documentCounts[word] <= limit),
    );
  return (left, right) => jaccard(wordsOf.get(left)!, wordsOf.get(right)!);
}

/** Of two sorted sets. */
function jaccard(one: Uint32Array, other: Uint32Array): number {
  let shared = 0;
  let position = 0;
  for (const word of one) {
    while (position < other.length && other[position] < word) position++;
    if (other[position] === word) shared++;
  }
  return shared === 0 ? 0 : shared / (one.length + other.length - shared);
}
