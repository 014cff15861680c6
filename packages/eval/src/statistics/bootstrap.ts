// The bootstrap. Trials that share a speaker are not independent, so a resample draws speakers: with
// multiplicities m, a positive trial weighs mᵢ and a negative one mᵢmⱼ. Nothing is sorted or copied per resample.
import { InputError, mean, softplus } from '@parlance/core';
import type { ScoredTrial } from '@parlance/data';
import { columnOf, labelsOf } from '../columns.js';
import { aucOf, eerOf, nearestPointEerOf } from '../metrics/discrimination.js';
import { type Ranking, type Tally, rank } from '../metrics/ranking.js';
import { quantile } from '../distributions.js';
import { Resampler } from './resampler.js';

/** What a bootstrap can resample: see `BootstrapOptions.method`. */
export const BOOTSTRAP_METHODS = ['speakers', 'trials', 'paper'] as const;
/** One of `BOOTSTRAP_METHODS`. */
export type BootstrapMethod = (typeof BOOTSTRAP_METHODS)[number];

/** How confidence intervals are drawn. */
export interface BootstrapOptions {
  /**
   * `speakers` (the default) resamples speakers, or trials if some trial lacks speaker ids. `paper` follows
   * Aggazzotti et al. (2024): it resamples trials, takes the EER at the nearest ROC point, and adds their tests.
   */
  method?: BootstrapMethod;
  /** 1,000 by default. 0 gives no intervals. */
  resamples?: number;
  /** 0.95 by default. */
  confidence?: number;
  seed?: number;
}

/** A percentile interval, with the mean and standard deviation of the resampled values. */
export interface Interval {
  low: number;
  high: number;
  mean: number;
  standardError: number;
}

export interface Measures<Value> {
  auc: Value;
  eer: Value;
  cllr: Value;
}

export interface Bootstrap {
  resampled: 'speakers' | 'trials';
  /** How many speakers or trials there are to draw from. */
  units: number;
  /** Of the two classes, the smaller number of speakers or trials. */
  unitsInClass: number;
  ranking: Ranking;
  /** On the trials as given. `cllr` is NaN unless every trial has an `llr`. */
  observed: Measures<number>;
  /** One value for each resample that holds both classes. None if a class has too few trials. */
  draws: Measures<number[]>;
}

const MAX_RESAMPLES = 1_000_000;
/** Resampling cannot show how trials vary from fewer than this: one negative would give an AUC of 1 [1, 1]. */
export const MIN_TRIALS_IN_CLASS = 5;

export function bootstrapSettings(options: BootstrapOptions): Required<BootstrapOptions> {
  const { method = 'speakers', resamples = 1000, confidence = 0.95, seed = 0 } = options;
  if (!Number.isInteger(resamples) || resamples < 0 || resamples > MAX_RESAMPLES) {
    throw new InputError(`resamples must be a whole number from 0 to ${MAX_RESAMPLES}, not ${resamples}.`);
  }
  if (!(confidence > 0 && confidence < 1)) {
    throw new InputError(`confidence must lie between 0 and 1, such as 0.95, not ${confidence}.`);
  }
  return { method, resamples, confidence, seed };
}

/**
 * The draws depend on the seed and the trials, never on the scores, so two models' draws are paired. `named` are the
 * same trials from a source that may know their speakers.
 */
export function bootstrap(
  trials: readonly ScoredTrial[],
  options: BootstrapOptions,
  named: readonly ScoredTrial[] = trials,
): Bootstrap {
  const { method, resamples, seed } = bootstrapSettings(options);
  const ranking = rank(
    columnOf(trials, ({ score }) => score),
    labelsOf(trials),
  );
  const bySpeaker = method === 'speakers' && hasSpeakers(named);
  const units = bySpeaker ? speakerUnits(named) : trialUnits(trials);
  // The paper's EER depends on every point of the ROC curve, and the other measures only on its corners.
  const groupOf = method === 'paper' ? ranking.groupOf : mergeRuns(ranking);
  const positive = classOf(trials, true, groupOf, units);
  const negative = classOf(trials, false, groupOf, units);
  const resampler = new Resampler(units.count, seed);
  const { multiplicities } = resampler;
  const calibrated = trials.every(({ llr }) => llr !== undefined);

  const measure = (): Measures<number> => {
    const positives = weigh(positive, multiplicities);
    const negatives = weigh(negative, multiplicities);
    const tally: Tally = { positive: positive.tally, negative: negative.tally, positives, negatives };
    return {
      auc: aucOf(tally),
      eer: method === 'paper' ? nearestPointEerOf(tally) : eerOf(tally),
      cllr: calibrated
        ? (totalCost(positive, multiplicities) / positives +
            totalCost(negative, multiplicities) / negatives) /
          2
        : NaN,
    };
  };

  const observed = measure();
  const draws: Measures<number[]> = { auc: [], eer: [], cllr: [] };
  const isEnough = Math.min(ranking.positives, ranking.negatives) >= MIN_TRIALS_IN_CLASS;
  for (let resample = 0; isEnough && resample < resamples; resample++) {
    resampler.redraw();
    const { auc, eer, cllr } = measure();
    if (Number.isNaN(auc)) continue;
    draws.auc.push(auc);
    draws.eer.push(eer);
    if (calibrated) draws.cllr.push(cllr);
  }
  return {
    resampled: bySpeaker ? 'speakers' : 'trials',
    units: units.count,
    unitsInClass: Math.min(unitsIn(positive, units), unitsIn(negative, units)),
    ranking,
    observed,
    draws,
  };
}

export function hasSpeakers(trials: readonly ScoredTrial[]): boolean {
  return trials.every((trial) => trial.leftSpeaker !== undefined && trial.rightSpeaker !== undefined);
}

export function intervalOf(draws: readonly number[], confidence: number): Interval | undefined {
  if (draws.length < 2) return undefined;
  const sorted = Float64Array.from(draws).sort();
  const centre = mean(draws);
  return {
    low: quantile(sorted, (1 - confidence) / 2),
    high: quantile(sorted, (1 + confidence) / 2),
    mean: centre,
    standardError: Math.sqrt(mean(draws.map((value) => (value - centre) ** 2))),
  };
}

/** A trial weighs the product of two multiplicities. Unit number `count` stands for "none", and always has 1. */
interface Units {
  count: number;
  first: (trial: number) => number;
  second: (trial: number) => number;
}

function trialUnits({ length }: readonly ScoredTrial[]): Units {
  return { count: length, first: (trial) => trial, second: () => length };
}

function speakerUnits(trials: readonly ScoredTrial[]): Units {
  const speakers = new Set<string | undefined>();
  for (const { leftSpeaker, rightSpeaker } of trials) speakers.add(leftSpeaker).add(rightSpeaker);
  // Sorted, so that the order of the trials does not change the interval.
  const numbers = new Map([...speakers].sort().map((speaker, number) => [speaker, number]));
  const count = speakers.size;
  return {
    count,
    first: (trial) => numbers.get(trials[trial].leftSpeaker)!,
    second: (trial) => (trials[trial].same ? count : numbers.get(trials[trial].rightSpeaker)!),
  };
}

function unitsIn({ first, second }: TrialClass, { count }: Units): number {
  const isPresent = new Uint8Array(count + 1);
  first.forEach((unit, member) => (isPresent[unit] = isPresent[second[member]] = 1));
  return isPresent.subarray(0, count).reduce((total, flag) => total + flag, 0);
}

/** Each trial's group, once neighbouring scores that hold only one and the same class are joined. */
function mergeRuns({ groupOf, positive, negative }: Ranking): Uint32Array {
  const runOf = new Uint32Array(positive.length);
  for (let group = 1; group < runOf.length; group++) {
    const isMixed = positive[group - 1] + positive[group] > 0 && negative[group - 1] + negative[group] > 0;
    runOf[group] = runOf[group - 1] + Number(isMixed);
  }
  return groupOf.map((group) => runOf[group]);
}

/** The trials of one class in order of score, as flat arrays for the inner loops. */
interface TrialClass {
  /** For each group of scores, how many of the trials are in it or below it. */
  ends: Uint32Array;
  first: Uint32Array;
  second: Uint32Array;
  /** Each trial's part of Cllr, in bits. */
  cost: Float64Array;
  /** Reused by every resample: the weight of the first n trials, and the weight in each group. */
  running: Int32Array;
  tally: Float64Array;
}

function classOf(
  trials: readonly ScoredTrial[],
  same: boolean,
  groupOf: Uint32Array,
  units: Units,
): TrialClass {
  // A counting sort: `ends` holds each group's size, then its start, and finally its end.
  const forOwn = (visit: (index: number) => unknown): void =>
    trials.forEach((trial, index) => (trial.same === true) === same && visit(index));
  const ends = new Uint32Array(groupOf.reduce((highest, group) => Math.max(highest, group), 0) + 1);
  forOwn((index) => ends[groupOf[index]]++);
  let size = 0;
  for (let group = 0; group < ends.length; group++) [ends[group], size] = [size, size + ends[group]];
  const members = new Uint32Array(size);
  forOwn((index) => (members[ends[groupOf[index]]++] = index));
  return {
    ends,
    first: members.map(units.first),
    second: members.map(units.second),
    cost: columnOf(members, (index) => softplus((same ? -1 : 1) * (trials[index].llr ?? 0)) / Math.LN2),
    running: new Int32Array(members.length + 1),
    tally: new Float64Array(ends.length),
  };
}

/** Fills the class's tally and returns its total weight. */
function weigh({ ends, first, second, running, tally }: TrialClass, multiplicities: Int32Array): number {
  let total = 0;
  for (let member = 0; member < first.length; member++) {
    total = (total + Math.imul(multiplicities[first[member]], multiplicities[second[member]])) | 0;
    running[member + 1] = total;
  }
  for (let group = 0, below = 0; group < ends.length; group++) {
    const upToHere = running[ends[group]];
    tally[group] = upToHere - below;
    below = upToHere;
  }
  return total;
}

function totalCost({ first, second, cost }: TrialClass, multiplicities: Int32Array): number {
  let total = 0;
  for (let member = 0; member < cost.length; member++) {
    total += multiplicities[first[member]] * multiplicities[second[member]] * cost[member];
  }
  return total;
}
