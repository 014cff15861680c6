// Documents are embedded once, so that trials, their mirror images and retrieval can all be scored from them.
import type { TaskOptions } from '@parlance/core';
import type { Model } from '@parlance/models';
import { type Embedded, mapTrials } from '@parlance/models/internal';

/** Scores pairs of the embedded documents, by id. `task` names the work in progress reports. */
export type PairScorer = (
  pairs: readonly { left: string; right: string }[],
  task: string,
) => Promise<number[]>;

export function pairScorer({ scorer }: Model, embedded: Embedded, options: TaskOptions): PairScorer {
  const preparedOf = (id: string): unknown => embedded.get(id)!.prepared;
  return (pairs, task) =>
    mapTrials(pairs, options, ({ left, right }) => scorer.compare(preparedOf(left), preparedOf(right)), task);
}
