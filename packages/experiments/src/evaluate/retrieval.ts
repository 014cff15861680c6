// Identification as a test: one document of each speaker is enrolled, and the others are queries.
import { Random, chunks, groupBy, mean } from '@parlance/core';
import type { DocumentEntry } from '@parlance/data';
import { fairShare } from '@parlance/data/internal';
import { type Placing, type RetrievalMeasures, placingOf, retrievalMeasures } from '@parlance/eval';
import type { PairScorer } from '../scoring/pair-scorer.js';

const MAX_CANDIDATES = 500;
const MAX_COMPARISONS = 250_000;

export interface Retrieval extends RetrievalMeasures {
  /** The number of enrolled speakers that a query meets, on average over domains. By chance, recall@k is k over this. */
  candidates: number;
}

/** A query meets only the speakers of its own domain. Undefined if no speaker recurs in another conversation. */
export async function measureRetrieval(
  entries: readonly DocumentEntry[],
  scorePairs: PairScorer,
  { seed = 0, recallAt = [1, 5, 8, 10] }: { seed?: number; recallAt?: readonly number[] },
): Promise<Retrieval | undefined> {
  const random = new Random(seed, 'retrieval');
  const shuffled = random.shuffled(entries.toSorted((one, other) => (one.id < other.id ? -1 : 1)));
  const domains = [...groupBy(shuffled, ({ domain = '' }) => domain).values()];
  const placings: Placing[] = [];
  const candidates: number[] = [];
  for (const own of domains) {
    const speakers = [...groupBy(own, ({ speaker }) => speaker).values()].slice(0, MAX_CANDIDATES);
    if (speakers.length < 2) continue;
    const most = fairShare(speakers.map(({ length }) => length));
    const allQueries = speakers.flatMap(([enrolled, ...others], target) =>
      others
        .filter(({ textHash }) => textHash !== enrolled.textHash)
        .filter(({ conversation }) => conversation === undefined || conversation !== enrolled.conversation)
        .slice(0, most)
        .map(({ id }) => ({ id, target })),
    );
    const queries = random.shuffled(allQueries).slice(0, MAX_COMPARISONS / domains.length / speakers.length);
    const pairs = queries.flatMap(({ id }) =>
      speakers.map(([enrolled]) => ({ left: id, right: enrolled.id })),
    );
    const scores = chunks(await scorePairs(pairs, 'ranking speakers'), speakers.length);
    queries.forEach(({ target }, query) => {
      placings.push(placingOf(scores[query], target));
      candidates.push(speakers.length);
    });
  }
  if (placings.length === 0) return undefined;
  return { candidates: Math.round(mean(candidates)), ...retrievalMeasures(placings, recallAt) };
}
