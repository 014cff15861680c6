// Identification as a test: one document of each speaker is enrolled, and the others are queries.
import { Random, chunks, groupBy } from '@parlance/core';
import type { DocumentEntry } from '@parlance/data';
import { type RetrievalMeasures, placingOf, retrievalMeasures } from '@parlance/eval';
import type { PairScorer } from './pair-scorer.js';

const MAX_CANDIDATES = 500;
const MAX_COMPARISONS = 250_000;

export interface Retrieval extends RetrievalMeasures {
  /** The number of enrolled speakers. By chance, recall@k is k over this. */
  candidates: number;
}

/** Undefined if no speaker recurs in another conversation. */
export async function measureRetrieval(
  entries: readonly DocumentEntry[],
  scorePairs: PairScorer,
  { seed = 0, recallAt = [1, 5, 8, 10] }: { seed?: number; recallAt?: readonly number[] },
): Promise<Retrieval | undefined> {
  const random = new Random(seed, 'retrieval');
  const shuffled = random.shuffled(entries.toSorted((one, other) => (one.id < other.id ? -1 : 1)));
  const speakers = [...groupBy(shuffled, ({ speaker }) => speaker).values()].slice(0, MAX_CANDIDATES);
  const allQueries = speakers.flatMap(([enrolled, ...others], target) =>
    others
      .filter(({ textHash }) => textHash !== enrolled.textHash)
      .filter(({ conversation }) => conversation === undefined || conversation !== enrolled.conversation)
      .map(({ id }) => ({ id, target })),
  );
  if (speakers.length < 2 || allQueries.length === 0) return undefined;
  const queries = random.shuffled(allQueries).slice(0, MAX_COMPARISONS / speakers.length);
  const pairs = queries.flatMap(({ id }) => speakers.map(([enrolled]) => ({ left: id, right: enrolled.id })));
  const scores = chunks(await scorePairs(pairs, 'ranking speakers'), speakers.length);
  const placings = queries.map(({ target }, query) => placingOf(scores[query], target));
  return { candidates: speakers.length, ...retrievalMeasures(placings, recallAt) };
}
