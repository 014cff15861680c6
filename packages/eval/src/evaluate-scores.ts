// Every measure of a set of scored trials, level by level.
import { type TaskOptions, groupBy, sigmoid } from '@parlance/core';
import type { ScoredTrial } from '@parlance/data';
import { columnOf, labelsOf } from './columns.js';
import { type LevelName, byLevel, hasBothClasses, measurableLevels } from './levels.js';
import {
  type CalibrationError,
  type MatchRates,
  calibrationError,
  matchRates,
  minCllrOf,
} from './metrics/calibration.js';
import { checkPrior, minDcfOf } from './metrics/discrimination.js';
import { rank } from './metrics/ranking.js';
import { type PanEdition, type PanMeasures, panMeasures } from './pan/measures.js';
import {
  type BootstrapOptions,
  type Interval,
  MIN_TRIALS_IN_CLASS,
  bootstrap,
  bootstrapSettings,
  intervalOf,
} from './statistics/bootstrap.js';

/** The settings of `evaluateScores`. */
export interface EvaluationOptions extends BootstrapOptions, TaskOptions {
  /** The share of same-speaker trials that minDCF assumes: 0.05 by default. */
  dcfPrior?: number;
  edition?: PanEdition;
  /** The answer in [0, 1] that PAN's measures judge. By default, the trial's `probability`. */
  answerOf?: (trial: ScoredTrial) => number;
}

/** The match rates need `llr`. A level with fewer than five trials of a class has no intervals. */
export interface LevelResult extends Partial<MatchRates> {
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
const PARTS_NAMED = 12;

/** The figures of one domain's trials, by level. */
export interface DomainResult {
  domain: string;
  levels: LevelResult[];
}

/** The figures of a set of trials, and the settings that they were measured with. */
export interface Evaluation {
  levels: LevelResult[];
  /** The same measures within each domain, if the trials have several. */
  domains?: DomainResult[];
  settings: Required<BootstrapOptions> & { dcfPrior: number; edition: PanEdition };
}

/**
 * Measures labelled, scored trials at each level, and in each domain.
 *
 * @example
 * const { levels } = evaluateScores(await readScores('scores.csv'));
 * for (const { level, auc, aucInterval } of levels) console.log(level, auc, aucInterval);
 */
export function evaluateScores(trials: readonly ScoredTrial[], options: EvaluationOptions = {}): Evaluation {
  const settings = evaluationSettings(options);
  const [fewTrials, fewSpeakers]: string[][] = [[], []];
  const measure = ([level, group]: [LevelName, ScoredTrial[]], domain?: string): LevelResult => {
    const { unitsInClass, ...result } = evaluateLevel(level, group, settings, options.answerOf);
    const { positives, negatives, resampled } = result;
    const name = domain === undefined ? level : `${level} in ${domain}`;
    if (Math.min(positives, negatives) < MIN_TRIALS_IN_CLASS)
      fewTrials.push(`${name} (${positives} same, ${negatives} different)`);
    else if (resampled === 'speakers' && settings.resamples > 1 && unitsInClass < FEW_SPEAKERS)
      fewSpeakers.push(`${name} (only ${unitsInClass} speaker${unitsInClass === 1 ? '' : 's'})`);
    return result;
  };
  const levels = measurableLevels(trials, options).map((level) => measure(level));
  const byDomain = [...groupBy(trials, ({ domain }) => domain)];
  const isOneDomain = byDomain.every(([, own]) => own.length === trials.length);
  const domains = (isOneDomain ? [] : byDomain)
    .map(([domain, own]) => ({
      domain,
      levels: byLevel(own)
        .filter(hasBothClasses)
        .map((level) => measure(level, domain)),
    }))
    .filter((result) => result.levels.length > 0);

  if (fewTrials.length > 0) {
    options.onWarning?.(
      `Too few trials on ${listed(fewTrials)}. With under ${MIN_TRIALS_IN_CLASS} of a class, the figures mean little and have no intervals.`,
    );
  }
  if (fewSpeakers.length > 0) {
    options.onWarning?.(
      `The intervals are too narrow on ${listed(fewSpeakers)}. Test on ${FEW_SPEAKERS} or more speakers in each class.`,
    );
  }
  return { levels, ...(domains.length > 0 && { domains }), settings };
}

/** With the defaults filled in. Throws if one is out of range. */
export function evaluationSettings(options: EvaluationOptions): Evaluation['settings'] {
  const { dcfPrior = 0.05, edition = 2021 } = options;
  checkPrior(dcfPrior);
  return { ...bootstrapSettings(options), dcfPrior, edition };
}

function evaluateLevel(
  level: LevelName,
  trials: ScoredTrial[],
  settings: Evaluation['settings'],
  answerOf: EvaluationOptions['answerOf'],
): LevelResult & { unitsInClass: number } {
  const { confidence } = settings;
  const same = labelsOf(trials);
  const { resampled, units, unitsInClass, ranking, observed, draws } = bootstrap(trials, settings);
  const llrs = completeColumn(trials, 'llr');
  const probabilities = completeColumn(trials, 'probability');
  const answers = answerOf ? columnOf(trials, (trial) => answerOf(trial)) : probabilities;
  // Where no trial is out of order, no resample has one either. Clopper and Pearson's bound says how many could be.
  const unseenErrors = 1 - ((1 - confidence) / 2) ** (1 / unitsInClass);
  const rateInterval = (values: number[]): Interval | undefined => {
    const interval = intervalOf(values, confidence);
    if (!interval || interval.low < interval.high) return interval;
    if (interval.low === 0) return { ...interval, high: unseenErrors };
    return interval.low === 1 ? { ...interval, low: 1 - unseenErrors } : interval;
  };
  return {
    level,
    positives: ranking.positives,
    negatives: ranking.negatives,
    resampled,
    speakers: resampled === 'speakers' ? units : undefined,
    unitsInClass,
    auc: observed.auc,
    aucInterval: rateInterval(draws.auc),
    eer: observed.eer,
    eerInterval: rateInterval(draws.eer),
    minDcf: minDcfOf(ranking, settings.dcfPrior),
    minCllr: minCllrOf(llrs ? rank(llrs, same) : ranking),
    cllr: llrs && observed.cllr,
    cllrInterval: intervalOf(draws.cllr, confidence),
    ...(llrs && matchRates(llrs, same)),
    calibrationError: llrs
      ? calibrationError(llrs.map(sigmoid), same, { prior: 0.5 })
      : probabilities && calibrationError(probabilities, same),
    pan: answers && panMeasures(answers, same, settings.edition),
  };
}

function completeColumn(
  trials: readonly ScoredTrial[],
  name: 'llr' | 'probability',
): Float64Array | undefined {
  return trials.every((trial) => trial[name] !== undefined)
    ? columnOf(trials, (trial) => trial[name]!)
    : undefined;
}

function listed(parts: readonly string[]): string {
  const more = parts.length > PARTS_NAMED ? ` and ${parts.length - PARTS_NAMED} more` : '';
  return parts.slice(0, PARTS_NAMED).join(', ') + more;
}
