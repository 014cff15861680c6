// Every measure of a set of scored trials, level by level.
import { type TaskOptions, sigmoid } from '@parlance/core';
import type { ScoredTrial } from '@parlance/data';
import { type LevelName, measurableLevels } from './levels.js';
import { type CalibrationError, calibrationError, minCllrOf } from './metrics/calibration.js';
import { minDcfOf } from './metrics/discrimination.js';
import { rank } from './metrics/ranking.js';
import { type PanEdition, type PanMeasures, panMeasures } from './pan/measures.js';
import {
  type BootstrapOptions,
  type Interval,
  bootstrap,
  bootstrapSettings,
  intervalOf,
} from './statistics/bootstrap.js';

export interface EvaluationOptions extends BootstrapOptions, TaskOptions {
  /** The share of same-speaker trials that minDCF assumes: 0.05 by default. */
  dcfPrior?: number;
  edition?: PanEdition;
  /** The answer in [0, 1] that PAN's measures judge. By default, the trial's `probability`. */
  answerOf?: (trial: ScoredTrial) => number;
}

export interface LevelResult {
  level: LevelName;
  positives: number;
  negatives: number;
  /** What the intervals resample. */
  resampled: 'speakers' | 'trials';
  /** How many speakers were resampled, if speakers were. */
  speakers?: number;
  auc: number;
  aucInterval?: Interval;
  eer: number;
  eerInterval?: Interval;
  minDcf: number;
  minCllr: number;
  /** Needs `llr`. */
  cllr?: number;
  cllrInterval?: Interval;
  /** From `llr`, at even prior odds with both classes weighted equally. Failing that, from `probability` as it is. */
  calibrationError?: CalibrationError;
  /** Needs `probability`. */
  pan?: PanMeasures;
}

/** With ten speakers, 95% intervals cover about 91% of the time. With two, they have no width. */
const FEW_SPEAKERS = 10;

export interface Evaluation {
  levels: LevelResult[];
  settings: Required<BootstrapOptions> & { dcfPrior: number; edition: PanEdition };
}

/**
 * @example
 * const { levels } = evaluateScores(await readScores('scores.csv'));
 * for (const { level, auc, aucInterval } of levels) console.log(level, auc, aucInterval);
 */
export function evaluateScores(trials: readonly ScoredTrial[], options: EvaluationOptions = {}): Evaluation {
  const { dcfPrior = 0.05, edition = 2021 } = options;
  const settings = { ...bootstrapSettings(options), dcfPrior, edition };
  const levels = measurableLevels(trials, options).map(([level, group]) =>
    evaluateLevel(level, group, settings, options.answerOf),
  );
  const few = levels.find(({ speakers = Infinity, aucInterval }) => aucInterval && speakers < FEW_SPEAKERS);
  if (few) {
    options.onWarning?.(
      `The ${few.level} trials have only ${few.speakers} speakers, so the intervals are too narrow. Test on ${FEW_SPEAKERS} or more.`,
    );
  }
  return { levels, settings };
}

function evaluateLevel(
  level: LevelName,
  trials: ScoredTrial[],
  settings: Evaluation['settings'],
  answerOf: EvaluationOptions['answerOf'],
): LevelResult {
  const same = trials.map((trial) => trial.same === true);
  const ranking = rank(
    trials.map(({ score }) => score),
    same,
  );
  const { resampled, units, observed, draws } = bootstrap(trials, settings);
  const llrs = completeColumn(trials, 'llr');
  const probabilities = completeColumn(trials, 'probability');
  const answers = answerOf ? trials.map(answerOf) : probabilities;
  return {
    level,
    positives: ranking.positives,
    negatives: ranking.negatives,
    resampled,
    speakers: resampled === 'speakers' ? units : undefined,
    auc: observed.auc,
    aucInterval: intervalOf(draws.auc, settings.confidence),
    eer: observed.eer,
    eerInterval: intervalOf(draws.eer, settings.confidence),
    minDcf: minDcfOf(ranking, settings.dcfPrior),
    minCllr: minCllrOf(llrs ? rank(llrs, same) : ranking),
    cllr: llrs && observed.cllr,
    cllrInterval: intervalOf(draws.cllr, settings.confidence),
    calibrationError: llrs
      ? calibrationError(llrs.map(sigmoid), same, { prior: 0.5 })
      : probabilities && calibrationError(probabilities, same),
    pan: answers && panMeasures(answers, same, settings.edition),
  };
}

function completeColumn(trials: readonly ScoredTrial[], column: 'llr' | 'probability'): number[] | undefined {
  const values = trials.map((trial) => trial[column]);
  return values.every((value) => value !== undefined) ? values : undefined;
}
