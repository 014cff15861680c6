// How often the bootstrap's intervals cover the true value, on simulated corpora. See docs/evaluation.md.
//   npx tsx --conditions=parlance-source tools/studies/coverage.ts
import { range } from '@parlance/core';
import { type Interval, evaluateScores } from '@parlance/eval';
import { TRUE_AUC, TRUE_EER, simulatedTrials } from '../../packages/eval/test/simulation.js';

const METHODS = ['speakers', 'trials'] as const;
const CORPORA = 500;

function coverage(intervals: (Interval | undefined)[], truth: number): number {
  return (
    intervals.filter((interval) => interval && interval.low <= truth && truth <= interval.high).length /
    CORPORA
  );
}

const rows = [10, 30, 100].flatMap((speakers) =>
  METHODS.map((method) => {
    const results = range(CORPORA).map(
      (seed) => evaluateScores(simulatedTrials({ speakers, seed }), { method, seed }).levels[0],
    );
    const auc = coverage(
      results.map(({ aucInterval }) => aucInterval),
      TRUE_AUC,
    );
    const eer = coverage(
      results.map(({ eerInterval }) => eerInterval),
      TRUE_EER,
    );
    return { speakers, method, auc, eer };
  }),
);
console.table(rows);
