// Fits a model's calibration and non-answer rule on scored trials, and measures the result.
import { Random, type TaskOptions, mean } from '@parlance/core';
import { cllr } from '@parlance/eval';
import type { AnswerRule, Calibration, StoredModel } from '@parlance/models';
import {
  type Conditions,
  LENGTH_ALLOWANCE,
  type LayoutCue,
  conditionedRatio,
  withinTested,
} from '@parlance/models/internal';
import { z } from 'zod';
import { applyLinear } from '../algebra/logistic.js';
import { pairKey } from '../data/trial-set.js';
import { tuneBand, tuneRescaling } from './answer-rule.js';
import { devMetrics } from './dev-metrics.js';
import type { DistinctTrial, Evidence, Scores } from './evidence.js';
import { type SizedObservation, fitLengths } from './length-fit.js';
import { type Observation, crossFit, fitLikelihoodRatio } from './linear-fit.js';

const FEW_SPEAKERS = 10;
/** A re-cut matters if it moves the scores by this share of their spread. */
const NOTICEABLE_SHIFT = 0.1;
/** Cross-fitting repeats the whole fit many times, so each uses a sample. */
const CROSS_FITTED_PAIRS = 3000;
/** Chosen on the dev splits of seven kinds of English speech, with five in turn as the home of a model for the others. */
export const DOUBT: Conditions['doubt'] = { same: 0.5, different: 2.3, slope: 2.2 };
/** A calibration that was tested on unseen kinds of speech holds further from the training data. */
const DOUBT_ABROAD: Conditions['doubt'] = { same: 4, different: 6, slope: 1 };

export const calibrationSchema = z.strictObject({
  prior: z
    .number()
    .gt(0)
    .lt(1)
    .default(0.5)
    .describe('The prior of "same speaker" at which the fit is weighted.'),
  folds: z.int().min(3).max(20).default(5).describe('Folds of speakers for cross-fitting.'),
  unseenDomains: z
    .boolean()
    .optional()
    .describe('Calibrate for new kinds of speech: score each domain by a model fitted on the others.'),
  answers: z
    .enum(['band', 'rescale', 'always'])
    .default('band')
    .describe("When to decline: in a band around probability 0.5, by PAN's rescaling of a cosine, or never."),
});
export type CalibrationSettings = z.output<typeof calibrationSchema>;

export interface Calibrated {
  /** What the model gains. */
  description: Pick<StoredModel, 'answers' | 'familiar' | 'maxWords'> & { calibration: Calibration };
  metrics: Record<string, number>;
}

/** The distinct trials, with a score from each system. */
export function observed(
  { distinct }: Evidence,
  systems: readonly Scores[],
): (DistinctTrial & Observation)[] {
  return distinct.map((trial) => ({ ...trial, scores: systems.map(({ trials }) => trials[trial.index]) }));
}

interface FitOptions extends TaskOptions {
  /** If the scores fuse these by weights fitted on the same trials, the figures come from cross-fitted weights. */
  fusedFrom?: readonly Scores[];
  /** For a model with lines, those of its other parts. Another layout moves its score, but only back to theirs. */
  layoutCues?: LayoutCue[];
}

export function fitCalibration(
  evidence: Evidence,
  scores: Scores,
  settings: CalibrationSettings,
  options: FitOptions = {},
): Calibrated {
  const { prior } = settings;
  const { distinct, familiar, trials } = evidence;
  const same = distinct.map((trial) => trial.same);
  const own = distinct.map(({ index }) => scores.trials[index]);
  const {
    weights: [scale],
    bias: offset,
  } = fitLikelihoodRatio(observed(evidence, [scores]), prior);
  const sized = (values: readonly number[]): (DistinctTrial & SizedObservation)[] =>
    distinct.map((trial, index) => ({
      ...trial,
      scores: [values[index]],
      words: [trial.conditions[0].words, trial.conditions[1].words],
    }));
  const probes = evidence.probes.trials.flatMap(({ recut, ...probe }, index) =>
    recut ? [] : [{ ...probe, scores: [scores.probes[index]] }],
  );
  // A few domains understate how far the next one may differ, so the log ratios are drawn in.
  const caution = settings.unseenDomains ? familiar.length / (familiar.length + 1) : 1;
  const conditionsFrom = (observations: readonly SizedObservation[]): Conditions => ({
    ...fitLengths(observations, prior, caution),
    doubt: settings.unseenDomains ? DOUBT_ABROAD : DOUBT,
    layoutCues: options.layoutCues ?? layoutCuesOf(evidence, scores),
  });
  const conditions = conditionsFrom([...sized(own), ...probes]);

  const count = (kind: DistinctTrial['kind']): number =>
    distinct.filter((trial) => trial.kind === kind).length;
  const positives = count('positive');
  const ratioBy = (fitted: Conditions) => (trial: SizedObservation & Partial<DistinctTrial>) =>
    withinTested(
      conditionedRatio(fitted, trial.scores[0], trial.conditions!),
      positives,
      distinct.length - positives,
    );
  const fair =
    (options.fusedFrom && crossFusion(evidence, options.fusedFrom, settings, { scale, offset })) ?? own;
  const heldOut = crossFit<SizedObservation>(
    sized(fair),
    settings.folds,
    (rest) => ratioBy(conditionsFrom(new Random(0, 'cross-fit').shuffled(rest).slice(0, CROSS_FITTED_PAIRS))),
    probes,
  );
  const calibration: Calibration = {
    ...{ kind: 'linear', scale, offset, prior, positives },
    negatives: {
      unrelated: count('unrelated'),
      sameTopic: count('sameTopic'),
      sameConversation: count('sameConversation'),
    },
    speakers: new Set(distinct.flatMap(({ speakers }) => speakers)).size,
    corpusHash: evidence.corpus.hash(),
    crossFittedCllr: heldOut && cllr(heldOut, same),
    conditions: scale > 0 ? conditions : { ...conditions, lengths: [] },
  };
  warnIfWeak(calibration, options);

  let answers: AnswerRule | undefined;
  if (settings.answers === 'rescale') answers = tuneRescaling(own, same);
  if (settings.answers === 'band') answers = tuneBand(heldOut ?? sized(own).map(ratioBy(conditions)), same);
  const places = new Map(distinct.map(({ key }, place) => [key, place]));
  const byTrial = (values: readonly number[]): number[] =>
    trials.map((trial) => values[places.get(pairKey(trial))!]);
  const metrics = devMetrics(trials, byTrial(fair), heldOut && byTrial(heldOut));
  if (calibration.crossFittedCllr !== undefined) metrics['dev/cllr'] = calibration.crossFittedCllr;

  const lengths = Float64Array.from(
    distinct.flatMap((trial) => trial.conditions.map(({ words }) => words)),
  ).sort();
  const maxWords = Math.ceil(
    Math.max(LENGTH_ALLOWANCE * conditions.longest, lengths[Math.floor(0.95 * lengths.length)]),
  );
  return { description: { calibration, answers, familiar, maxWords }, metrics };
}

/** Each trial's score by fusion weights that were fitted without its speakers, on the scale of the model's scores. */
function crossFusion(
  evidence: Evidence,
  members: readonly Scores[],
  { prior, folds }: CalibrationSettings,
  { scale, offset }: Pick<Calibration, 'scale' | 'offset'>,
): number[] | undefined {
  if (scale === 0) return undefined;
  return crossFit(observed(evidence, members), folds, (rest) => {
    const fit = fitLikelihoodRatio(rest, prior);
    return ({ scores }) => (applyLinear(fit, scores) - offset) / scale;
  });
}

/** The parts of a layout whose change moved the scores of the same words. */
export function layoutCuesOf({ probes }: Evidence, scores: Scores): LayoutCue[] {
  const centre = mean(scores.trials);
  const spread = Math.sqrt(mean(scores.trials.map((score) => (score - centre) ** 2)));
  const shifts = probes.trials.flatMap(({ recut }, index) =>
    recut ? [{ cue: recut.cue, size: Math.abs(scores.probes[index] - scores.probes[recut.original]) }] : [],
  );
  return (['lines', 'marks'] as const).filter(
    (cue) =>
      mean(shifts.filter((shift) => shift.cue === cue).map(({ size }) => size)) > NOTICEABLE_SHIFT * spread,
  );
}

function warnIfWeak({ scale, speakers, conditions }: Calibration, { onWarning }: TaskOptions): void {
  if (scale === 0) {
    onWarning?.(
      'The scores are no better than chance on the calibration trials, so every likelihood ratio is 1.',
    );
  } else if (conditions?.lengths.length === 0) {
    onWarning?.('The calibration trials are too short to tell anything, so every likelihood ratio is 1.');
  } else if (speakers < FEW_SPEAKERS) {
    onWarning?.(`The calibration rests on ${speakers} speakers, so its likelihood ratios are rough.`);
  }
}
