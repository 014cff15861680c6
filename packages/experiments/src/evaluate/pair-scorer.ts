// Embeds documents once, so that trials, their mirror images and retrieval can all be scored from them.
import { type TaskOptions, reportProgress } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import type { Model } from '@parlance/models';

/** Scores pairs of the embedded documents, by id. `task` names the work in progress reports. */
export type PairScorer = (
  pairs: readonly { left: string; right: string }[],
  task: string,
) => Promise<number[]>;

const PAIRS_BETWEEN_REPORTS = 256;

export async function pairScorer(
  model: Model,
  corpus: Corpus,
  rows: readonly number[],
  options: TaskOptions,
): Promise<PairScorer> {
  const prepared = new Map<string, unknown>();
  for await (const { ids, vectors } of model.embedCorpus(corpus, rows, options)) {
    ids.forEach((id, index) => prepared.set(id, model.scorer.prepare(vectors[index])));
  }
  return async (pairs, task) => {
    const scores: number[] = [];
    for (const { left, right } of pairs) {
      const done = scores.length;
      if (done % PAIRS_BETWEEN_REPORTS === 0)
        await reportProgress(options, { task, done, total: pairs.length });
      scores.push(model.scorer.compare(prepared.get(left), prepared.get(right)));
    }
    return scores;
  };
}
