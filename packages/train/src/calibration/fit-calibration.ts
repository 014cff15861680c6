// Fits a model's calibration and non-answer rule on scored trials, and measures the result.
import { type TaskOptions, groupBy, mean } from '@parlance/core';
import type { DocumentEntry } from '@parlance/data';
import { auc, cllr, eer } from '@parlance/eval';
import type { AnswerRule, Calibration } from '@parlance/models';
import { z } from 'zod';
import { tuneBand, tuneRescaling } from './answer-rule.js';
import { type Observation, crossFit, fitLikelihoodRatio } from './linear-fit.js';
import { type TrialSet, pairKey } from '../data/trial-set.js';

const FEW_SPEAKERS = 10;

export const calibrationSchema = z.strictObject({
  prior: z
    .number()
    .gt(0)
    .lt(1)
    .default(0.5)
    .describe('The prior of "same speaker" at which the fit is weighted.'),
  folds: z.int().min(3).max(20).default(5).describe('Folds of speakers for cross-fitting.'),
  answers: z
    .enum(['band', 'rescale', 'always'])
    .default('band')
    .describe("When to decline: in a band around probability 0.5, by PAN's rescaling of a cosine, or never."),
});
export type CalibrationSettings = z.output<typeof calibrationSchema>;

export interface Calibrated {
  calibration: Calibration;
  answers: AnswerRule | undefined;
  /** `dev/auc` is the mean over levels, and selects among models. */
  metrics: Record<string, number>;
}

export interface DistinctTrial extends Observation {
  key: string;
  kind: 'positive' | keyof Calibration['negatives'];
}

/** Each pair once, though several levels may hold it. `systems` has a score for each trial from each system. */
export function distinctTrials(
  { corpus, trials }: TrialSet,
  systems: readonly (readonly number[])[],
): DistinctTrial[] {
  const distinct = new Map<string, DistinctTrial>();
  trials.forEach((trial, index) => {
    const key = pairKey(trial);
    if (distinct.has(key)) return;
    const [left, right] = [trial.left, trial.right].map((id) => corpus.entries[corpus.rowOf(id)!]);
    const share = (label: keyof DocumentEntry): boolean =>
      left[label] !== undefined && left[label] === right[label];
    const negative = share('conversation') ? 'sameConversation' : share('topic') ? 'sameTopic' : 'unrelated';
    distinct.set(key, {
      key,
      kind: trial.same ? 'positive' : negative,
      same: trial.same === true,
      scores: systems.map((scores) => scores[index]),
      speakers: [left.speaker ?? left.id, right.speaker ?? right.id],
    });
  });
  return [...distinct.values()];
}

/** If `scores` fuses `fusedFrom` by weights fitted on these same trials, cross-fitting refits the weights too. */
export function fitCalibration(
  set: TrialSet,
  scores: readonly number[],
  settings: CalibrationSettings,
  options: TaskOptions & { fusedFrom?: readonly (readonly number[])[] } = {},
): Calibrated {
  const { prior, folds } = settings;
  const distinct = distinctTrials(set, [scores]);
  const same = distinct.map((trial) => trial.same);
  const { weights, bias: offset } = fitLikelihoodRatio(distinct, prior);
  const [scale] = weights;
  const heldOut = crossFit(
    options.fusedFrom ? distinctTrials(set, options.fusedFrom) : distinct,
    prior,
    folds,
  );
  const count = (kind: DistinctTrial['kind']): number =>
    distinct.filter((trial) => trial.kind === kind).length;
  const calibration: Calibration = {
    ...{ kind: 'linear', scale, offset, prior },
    positives: count('positive'),
    negatives: {
      unrelated: count('unrelated'),
      sameTopic: count('sameTopic'),
      sameConversation: count('sameConversation'),
    },
    speakers: new Set(distinct.flatMap(({ speakers }) => speakers)).size,
    corpusHash: set.corpus.hash(),
    crossFittedCllr: heldOut && cllr(heldOut, same),
  };
  if (scale === 0) {
    options.onWarning?.(
      'The scores are no better than chance on the calibration trials, so every likelihood ratio is 1.',
    );
  } else if (calibration.speakers < FEW_SPEAKERS) {
    options.onWarning?.(
      `The calibration rests on ${calibration.speakers} speakers, so its likelihood ratios are rough.`,
    );
  }

  const distinctScores = distinct.map((trial) => trial.scores[0]);
  let answers: AnswerRule | undefined;
  if (settings.answers === 'rescale') answers = tuneRescaling(distinctScores, same);
  if (settings.answers === 'band')
    answers = tuneBand(heldOut ?? distinctScores.map((score) => scale * score + offset), same);
  const llrs = heldOut && new Map(distinct.map(({ key }, index) => [key, heldOut[index]]));
  const metrics = measure(set, scores, llrs);
  if (calibration.crossFittedCllr !== undefined) metrics['dev/cllr'] = calibration.crossFittedCllr;
  return { calibration, answers, metrics };
}

function measure(
  { trials }: TrialSet,
  scores: readonly number[],
  llrs?: ReadonlyMap<string, number>,
): Record<string, number> {
  const metrics: Record<string, number> = {};
  const areas: number[] = [];
  for (const [level, indices] of groupBy(trials.keys(), (index) => trials[index].level ?? 'all')) {
    const same = indices.map((index) => trials[index].same === true);
    if (new Set(same).size < 2) continue;
    const levelScores = indices.map((index) => scores[index]);
    areas.push((metrics[`dev/${level}/auc`] = auc(levelScores, same)));
    metrics[`dev/${level}/eer`] = eer(levelScores, same);
    if (llrs)
      metrics[`dev/${level}/cllr`] = cllr(
        indices.map((index) => llrs.get(pairKey(trials[index]))!),
        same,
      );
  }
  const overall =
    areas.length > 0
      ? mean(areas)
      : auc(
          scores,
          trials.map(({ same }) => same === true),
        );
  return { 'dev/auc': overall, ...metrics };
}
