// Two models on the same trials: their difference, measured on shared resamples.
import { InputError, type TaskOptions } from '@parlance/core';
import type { ScoredTrial } from '@parlance/data';
import { type LevelName, measurableLevels } from './levels.js';
import {
  type BootstrapOptions,
  type Interval,
  bootstrap,
  bootstrapSettings,
  hasSpeakers,
  intervalOf,
} from './statistics/bootstrap.js';
import { type TestResult, pairedTTest, wilcoxonTest } from './statistics/paired-tests.js';

/** One measure of two models. */
export interface Difference {
  first: number;
  second: number;
  /** `first` − `second`. */
  difference: number;
  interval?: Interval;
  /** Two-sided: twice the share of resamples on the rarer side of zero. */
  pValue?: number;
  /** Only with `method: 'paper'`. These treat resamples as data, so p falls as their number grows. */
  tTest?: TestResult;
  wilcoxon?: TestResult;
}

/** Two models on the trials of one level. */
export interface LevelComparison {
  level: LevelName;
  resampled: 'speakers' | 'trials';
  auc: Difference;
  eer: Difference;
  /** If both models give `llr`. */
  cllr?: Difference;
}

/** The differences between two models' figures, with intervals and p. Both lists must hold the same trials in the same order. */
export function compareScores(
  first: readonly ScoredTrial[],
  second: readonly ScoredTrial[],
  options: BootstrapOptions & TaskOptions = {},
): LevelComparison[] {
  checkSameTrials(first, second);
  const settings = bootstrapSettings(options);
  const others = measurableLevels(second);
  return measurableLevels(first, options).map(([level, trials], index) => {
    const [, otherTrials] = others[index];
    const named = hasSpeakers(trials) ? trials : otherTrials;
    const one = bootstrap(trials, settings, named);
    const other = bootstrap(otherTrials, settings, named);
    const differenceIn = (measure: 'auc' | 'eer' | 'cllr'): Difference => {
      const differences = one.draws[measure].map((value, draw) => value - other.draws[measure][draw]);
      const interval = intervalOf(differences, settings.confidence);
      const asInPaper = interval && settings.method === 'paper';
      return {
        first: one.observed[measure],
        second: other.observed[measure],
        difference: one.observed[measure] - other.observed[measure],
        interval,
        pValue: interval && bootstrapPValue(differences),
        ...(asInPaper && { tTest: pairedTTest(differences), wilcoxon: wilcoxonTest(differences) }),
      };
    };
    const calibrated = !Number.isNaN(one.observed.cllr - other.observed.cllr);
    return {
      level,
      resampled: one.resampled,
      auc: differenceIn('auc'),
      eer: differenceIn('eer'),
      cllr: calibrated ? differenceIn('cllr') : undefined,
    };
  });
}

function bootstrapPValue(differences: readonly number[]): number {
  const rarer = Math.min(
    differences.filter((difference) => difference <= 0).length,
    differences.filter((difference) => difference >= 0).length,
  );
  return Math.min(1, (2 * (rarer + 1)) / (differences.length + 1));
}

function checkSameTrials(first: readonly ScoredTrial[], second: readonly ScoredTrial[]): void {
  const fix =
    'A paired comparison needs the same trials in the same order: score one trials file with both models.';
  if (first.length !== second.length) {
    throw new InputError(
      `One set of scores has ${first.length} trials and the other ${second.length}. ${fix}`,
    );
  }
  const keys = ['left', 'right', 'level', 'same'] as const;
  const index = first.findIndex((trial, position) =>
    keys.some((key) => trial[key] !== second[position][key]),
  );
  if (index >= 0) throw new InputError(`The two sets of scores differ at trial ${index + 1}. ${fix}`);
}
