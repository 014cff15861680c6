// Fits a whole model: the encoder and scorer on train, then the fusion and calibration on dev.
import { join } from 'node:path';
import { Random, range, sum } from '@parlance/core';
import { type Model, type StoredModel, openModel, readModel, scoreTrials } from '@parlance/models';
import { distinctTrials, fitCalibration } from '../calibration/fit-calibration.js';
import { fitLikelihoodRatio } from '../calibration/linear-fit.js';
import { pluginEncoderLoader } from '../neural/index.js';
import type { Recipe, TrainedMember } from '../recipes/schema.js';
import { type FitContext, type FitOptions, prepareContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { fitEncoder } from './fit-encoder.js';
import { fitScorer, plainScorer } from './fit-scorer.js';
import { recordTraining, warnOfSeenDev } from './training-record.js';

export interface Fitted {
  model: StoredModel;
  /** One for each dev trial. */
  scores: number[];
  /** A neural encoder stopped at `stopAfterEpoch` with epochs still to go. */
  paused: boolean;
}

interface Uncalibrated extends Fitted {
  metrics?: Record<string, number>;
  parent?: StoredModel;
  fusedFrom?: number[][];
}

/**
 * Fits and calibrates a model without writing a run. Its dev figures are in `training.metrics`.
 *
 * @example
 * const stored = await fitModel(await loadRecipe('stylometric'), { corpus });
 * await saveModel(stored, 'my-model');
 */
export async function fitModel(recipe: Recipe, options: FitOptions): Promise<StoredModel> {
  return (await fitRecipe(recipe, await prepareContext(options))).model;
}

export async function fitRecipe(recipe: Recipe, context: FitContext): Promise<Fitted> {
  const fit = recipe.ensemble > 1 ? fitEnsemble : recipe.members ? fitFusion : fitSingle;
  const { model, scores, paused, metrics: own, parent, fusedFrom } = await fit(recipe, context);
  const { calibration, answers, metrics } = fitCalibration(context.dev, scores, recipe.calibration, {
    ...context,
    fusedFrom,
  });
  const training = await recordTraining(recipe, context, { ...own, ...metrics }, parent);
  return {
    model: { ...model, calibration: { ...calibration, corpusHash: context.corpusHash }, answers, training },
    scores,
    paused,
  };
}

async function fitSingle(recipe: Recipe, given: FitContext): Promise<Uncalibrated> {
  const {
    encoder,
    bayes,
    parent,
    metrics,
    paused = false,
  } = await fitEncoder(recipe, recipe.encoder!, given);
  const { plugins = [] } = recipe;
  const context =
    plugins.length > 0 ? { ...given, encoderLoaders: { plugin: pluginEncoderLoader(plugins) } } : given;
  if (parent) warnOfSeenDev(parent, context);
  const normalisation =
    parent && recipe.normalisation === 'none' ? parent.normalisation : recipe.normalisation;
  const embedder = { ...outlineOf(recipe, context), normalisation, encoder, scorer: plainScorer('cosine') };
  const scorer = await using(embedder, context, (open) => fitScorer(recipe.scorer!, open, bayes, context));
  const model = { ...embedder, scorer };
  return { model, scores: await scoreDev(model, context), paused, metrics, parent };
}

/** The mean of the members' log-likelihood ratios, up to a constant. */
async function fitEnsemble(recipe: Recipe, context: FitContext): Promise<Uncalibrated> {
  const members = await fitMembers(
    range(recipe.ensemble).map(() => ({ ...recipe, ensemble: 1 })),
    context,
  );
  const weights = members.map(({ model }) => model.calibration!.scale / members.length);
  return fuse({ ...recipe, normalisation: 'none' }, members, weights, context);
}

async function fitFusion(recipe: Recipe, given: FitContext): Promise<Uncalibrated> {
  // A fusion normalises a text before its members see it.
  const corpus = normalised(given.corpus, recipe.normalisation);
  const context = { ...given, corpus, dev: { ...given.dev, corpus } };
  const members = await fitMembers(recipe.members!, context);
  const fusedFrom = members.map(({ scores }) => scores);
  const { weights } = fitLikelihoodRatio(distinctTrials(context.dev, fusedFrom), recipe.calibration.prior);
  return { ...fuse(recipe, members, weights, context), fusedFrom };
}

function fuse(recipe: Recipe, members: Fitted[], fitted: number[], context: FitContext): Uncalibrated {
  // Where no member beats chance on dev, an even mix at least keeps the scores apart.
  const weights = fitted.some(Boolean) ? fitted : fitted.map(() => 1);
  // A member without weight would only cost time.
  const kept = range(members.length).filter((index) => weights[index] > 0);
  for (const index of range(members.length).filter((place) => !kept.includes(place))) {
    context.onMessage?.(
      `Member ${index + 1} (${members[index].model.name}) adds nothing on dev, and is left out.`,
    );
  }
  const scorer = plainScorer('fusion', { weights: kept.map((index) => weights[index]) });
  return {
    model: { ...outlineOf(recipe, context), members: kept.map((index) => members[index].model), scorer },
    scores: context.dev.trials.map((_, trial) =>
      sum(kept.map((index) => weights[index] * members[index].scores[trial])),
    ),
    paused: members.some(({ paused }) => paused),
  };
}

async function fitMembers(
  recipes: readonly (Recipe | TrainedMember)[],
  context: FitContext,
): Promise<Fitted[]> {
  const members: Fitted[] = [];
  for (const [index, member] of recipes.entries()) {
    const name = `member${index + 1}`;
    context.onMessage?.(
      `Member ${index + 1} of ${recipes.length}: ${'model' in member ? member.model : member.name}`,
    );
    if ('model' in member) {
      const model = await readModel(member.model, context);
      warnOfSeenDev(model, context);
      members.push({ model, scores: await scoreDev(model, context), paused: false });
      continue;
    }
    const prefixed = (metrics: Record<string, number>): Record<string, number> =>
      Object.fromEntries(Object.entries(metrics).map(([key, value]) => [`${name}/${key}`, value]));
    const fitted = await fitRecipe(member, {
      ...context,
      seed: new Random(context.seed, name).below(2 ** 31),
      checkpointFolder: context.checkpointFolder && join(context.checkpointFolder, name),
      logMetrics: (metrics, step) => context.logMetrics?.(prefixed(metrics), step),
    });
    members.push(fitted);
  }
  return members;
}

function outlineOf(
  { name, normalisation }: Recipe,
  { corpus }: FitContext,
): Pick<StoredModel, 'name' | 'trimming' | 'normalisation'> {
  return { name, trimming: corpus.trimming, normalisation };
}

async function scoreDev(stored: StoredModel, context: FitContext): Promise<number[]> {
  // As a member, a model reads text as the fusion has trimmed it.
  const model = { ...stored, trimming: context.corpus.trimming };
  const scored = await using(model, context, (open) =>
    scoreTrials(open, context.dev.corpus, context.dev.trials, context),
  );
  return scored.map(({ score }) => score);
}

async function using<T>(
  stored: StoredModel,
  context: FitContext,
  use: (model: Model) => Promise<T>,
): Promise<T> {
  const model = await openModel(stored, context);
  try {
    return await use(model);
  } finally {
    await model.dispose();
  }
}
