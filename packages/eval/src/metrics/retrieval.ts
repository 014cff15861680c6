// Identification: where the true speaker comes in a ranking of candidates.
import { mean, range } from '@parlance/core';

/** The true candidate's place: `better` others outscore it, and `tied` others have exactly its score. */
export interface Placing {
  better: number;
  tied: number;
}

/** How high the right answer ranks: the mean reciprocal rank, and the recall at each k. */
export interface RetrievalMeasures {
  queries: number;
  /** The mean of 1 / rank. */
  mrr: number;
  /** The share of queries whose true candidate is among the first k. */
  recall: { k: number; value: number }[];
}

/** Where the right candidate comes among the scores of one query, for `retrievalMeasures`. */
export function placingOf(scores: ArrayLike<number>, target: number): Placing {
  const placing = { better: 0, tied: -1 };
  for (let candidate = 0; candidate < scores.length; candidate++) {
    if (scores[candidate] > scores[target]) placing.better++;
    if (scores[candidate] === scores[target]) placing.tied++;
  }
  return placing;
}

/** Ties count as their mean over all orders, so a model that scores everyone alike performs at chance. */
export function retrievalMeasures(placings: readonly Placing[], ks: readonly number[]): RetrievalMeasures {
  const overRanks = (value: (rank: number) => number): number =>
    mean(
      placings.map(({ better, tied }) => mean(range(tied + 1).map((offset) => value(better + offset + 1)))),
    );
  return {
    queries: placings.length,
    mrr: overRanks((rank) => 1 / rank),
    recall: ks.map((k) => ({ k, value: overRanks((rank) => Number(rank <= k)) })),
  };
}
