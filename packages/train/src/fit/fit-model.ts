// Fits a whole model: the encoder and scorer on train, then the fusion and calibration on dev.
import { join } from 'node:path';
import { InputError, Random, range } from '@parlance/core';
import { normalise } from '@parlance/data';
import { type Model, type StoredModel, readModel } from '@parlance/models';
import { type LayoutCue, checkMembers, readNetwork } from '@parlance/models/internal';
import {
  type Evidence,
  type Scores,
  gatherEvidence,
  scoreEvidence,
  weightedSum,
} from '../calibration/evidence.js';
import { fitFamiliarSpeech, withoutConventions } from '../calibration/familiar.js';
import { fitCalibration, layoutCuesOf, observed } from '../calibration/fit-calibration.js';
import { fitLikelihoodRatio } from '../calibration/linear-fit.js';
import { type FitContext, type FitOptions, prepareContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { withoutProperNames } from '../data/proper-names.js';
import { openFitted } from '../neural/trained-encoders.js';
import { fitPhrases, networkPart, readNetworkSource } from '../phrases/fit-phrases.js';
import { formulaNetwork } from '../phrases/formula.js';
import { trainPhraseNetwork } from '../phrases/train-network.js';
import { openLaterMembers } from '../preflight.js';
import { type Recipe, type TrainedMember, isNeuralRecipe } from '../recipes/schema.js';
import { fitEncoder } from './fit-encoder.js';
import { fitLines } from './fit-lines.js';
import { fitScorer, plainScorer } from './fit-scorer.js';
import { heldOutFolds } from './phrase-folds.js';
import { type Lineage, joinNotes, recordTraining, warnOfSeenDev } from './training-record.js';
import { scoresOfUnseenDomains } from './unseen-domains.js';

export interface Fitted {
  model: StoredModel;
  scores: Scores;
  /** A neural encoder stopped at `stopAfterEpoch` with epochs still to go. */
  paused: boolean;
}

interface Uncalibrated extends Fitted, Lineage {
  metrics?: Record<string, number>;
  fusedFrom?: Scores[];
  layoutCues?: LayoutCue[];
}

/** Every member of a model is calibrated on the same evidence. */
type Context = FitContext & { evidence: Evidence };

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
  if (context.from !== undefined && !isNeuralRecipe(recipe)) {
    throw new InputError(
      `--from starts a network from a trained one, and ${recipe.name} has no network. To build on a model, use "parlance adapt".`,
    );
  }
  await openLaterMembers(recipe, context);
  const { corpus } = context;
  const isKept = recipe.properNames === 'dropped' ? await withoutProperNames(corpus, context) : undefined;
  const kinds = await fitFamiliarSpeech(corpus, corpus.rowsIn('train'), context, isKept);
  const familiar = recipe.calibration.unseenDomains ? kinds.map(withoutConventions) : kinds;
  return fitCalibrated(recipe, {
    ...context,
    isKept,
    evidence: await gatherEvidence(context.dev, familiar, context),
  });
}

async function fitCalibrated(recipe: Recipe, given: Context): Promise<Fitted> {
  const context = { ...given, plugins: [...(given.plugins ?? []), ...(recipe.plugins ?? [])] };
  const fitMain = recipe.ensemble > 1 ? fitEnsemble : recipe.members ? fitFusion : fitSingle;
  const addPhrases = await phraseAdder(recipe, context);
  const fit = async (own: Context): Promise<Uncalibrated> => {
    const main = await fitMain(recipe, own);
    return addPhrases(recipe.lines ? await addLines(main, own) : main, own);
  };
  const { model, scores, paused, metrics: own, fusedFrom, layoutCues, ...lineage } = await fit(context);
  const unseen = recipe.calibration.unseenDomains
    ? await scoresOfUnseenDomains(context, async (corpus) => (await fit({ ...context, corpus })).scores)
    : undefined;
  const { description, metrics } = fitCalibration(context.evidence, unseen ?? scores, recipe.calibration, {
    ...context,
    fusedFrom: unseen ? undefined : fusedFrom,
    layoutCues,
  });
  const calibration = { ...description.calibration, corpusHash: context.corpusHash };
  const training = await recordTraining(recipe, context, { ...own, ...metrics }, lineage);
  const notes = joinNotes(recipe.notes, [...(model.members ?? []), ...(lineage.parents ?? [])]);
  return { model: { ...model, ...description, calibration, notes, training }, scores, paused };
}

async function addLines(main: Uncalibrated, context: Context): Promise<Uncalibrated> {
  const fitted = await fitLines(main, context);
  if (!fitted) {
    context.onMessage?.('The line breaks add nothing on dev, and are left out.');
    return main;
  }
  const layoutCues = layoutCuesOf(context.evidence, main.scores);
  return { ...withPart(main, { lines: fitted.lines }, fitted.added), layoutCues };
}

/** `added` is what the part adds to the dev scores. */
function withPart(main: Uncalibrated, part: Partial<StoredModel>, added: Scores): Uncalibrated {
  return {
    ...main,
    model: { ...main.model, ...part },
    scores: weightedSum([main.scores, added], [1, 1]),
    fusedFrom: main.fusedFrom && [...main.fusedFrom, added],
  };
}

/** The phrase network is fitted once, though the model may be fitted for each domain that is left out. */
async function phraseAdder(
  { phrases: settings, normalisation }: Recipe,
  given: Context,
): Promise<(main: Uncalibrated, context: Context) => Promise<Uncalibrated>> {
  if (!settings) return (main) => Promise.resolve(main);
  const source = await readNetworkSource(settings, given);
  const corpus = normalised(given.corpus, normalisation);
  const start = source && readNetwork(source.phrases!);
  const folds = settings.steps > 0 && (await heldOutFolds({ ...given, corpus }, settings.minSpeakers));
  const network = folds
    ? await trainPhraseNetwork(start, folds, settings.steps, given)
    : (start ?? formulaNetwork());
  return async (main, context) => {
    const parents = [...(main.parents ?? []), ...(source ? [source] : [])];
    if (!settings.scored)
      return { ...main, parents, model: { ...main.model, phrases: networkPart(network) } };
    const { phrases, added } = await fitPhrases(main, network, settings, context);
    return { ...withPart(main, { phrases }, added), parents };
  };
}

async function fitSingle(recipe: Recipe, context: Context): Promise<Uncalibrated> {
  const fitted = await fitEncoder(recipe, recipe.encoder!, context);
  const { encoder, bayes, parent, parents = [], speakers, metrics, paused = false } = fitted;
  for (const ancestor of parents) warnOfSeenDev(ancestor, context);
  const normalisation =
    parent && recipe.normalisation === 'none' ? parent.normalisation : recipe.normalisation;
  const embedder = { ...outlineOf(recipe, context), normalisation, encoder, scorer: plainScorer('cosine') };
  const scorer =
    fitted.scorer ??
    (await using(embedder, context, (open) => fitScorer(recipe.scorer!, open, bayes, context)));
  const model = { ...embedder, scorer };
  return { model, scores: await scoreDev(model, context), paused, metrics, parents, speakers };
}

/** The mean of the members' log-likelihood ratios, up to a constant. */
async function fitEnsemble(recipe: Recipe, context: Context): Promise<Uncalibrated> {
  const members = await fitMembers(
    range(recipe.ensemble).map(() => ({ ...recipe, ensemble: 1, lines: undefined, phrases: undefined })),
    context,
  );
  const weights = members.map(({ model }) => model.calibration!.scale / members.length);
  return fuse({ ...recipe, normalisation: 'none' }, members, weights, context);
}

async function fitFusion(recipe: Recipe, given: Context): Promise<Uncalibrated> {
  // A fusion normalises a text before its members see it.
  const corpus = normalised(given.corpus, recipe.normalisation);
  const { probes } = given.evidence;
  const texts = new Map(
    [...probes.texts].map(([id, text]) => [
      id,
      { ...text, utterances: normalise(text.utterances, recipe.normalisation) },
    ]),
  );
  const evidence = { ...given.evidence, corpus, probes: { ...probes, texts } };
  const normalisations = [...(given.normalisations ?? []), recipe.normalisation];
  const context = { ...given, corpus, normalisations, dev: { ...given.dev, corpus }, evidence };
  const members = await fitMembers(recipe.members!, context);
  if (recipe.weights) return fuse(recipe, members, recipe.weights, context);
  const fusedFrom = members.map(({ scores }) => scores);
  const { weights } = fitLikelihoodRatio(observed(evidence, fusedFrom), recipe.calibration.prior);
  return { ...fuse(recipe, members, weights, context), fusedFrom };
}

function fuse(recipe: Recipe, members: Fitted[], fitted: number[], context: Context): Uncalibrated {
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
    scores: weightedSum(
      members.map(({ scores }) => scores),
      weights,
    ),
    // A member that is left out has still swayed the choice.
    parents: members.filter((_, index) => !kept.includes(index)).map(({ model }) => model),
    paused: members.some(({ paused }) => paused),
  };
}

async function fitMembers(recipes: readonly (Recipe | TrainedMember)[], context: Context): Promise<Fitted[]> {
  const members: Fitted[] = [];
  for (const [index, member] of recipes.entries()) {
    const name = `member${index + 1}`;
    context.onMessage?.(
      `Member ${index + 1} of ${recipes.length}: ${'model' in member ? member.model : member.name}`,
    );
    if ('model' in member) {
      const model = await readModel(member.model, context);
      checkMembers(model, context.normalisations!.length);
      warnOfSeenDev(model, context);
      members.push({ model, scores: await scoreDev(model, context), paused: false });
      continue;
    }
    const prefixed = (metrics: Record<string, number>): Record<string, number> =>
      Object.fromEntries(Object.entries(metrics).map(([key, value]) => [`${name}/${key}`, value]));
    const fitted = await fitCalibrated(member, {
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
  { corpus }: Context,
): Pick<StoredModel, 'name' | 'trimming' | 'normalisation'> {
  return { name, trimming: corpus.trimming, normalisation };
}

function scoreDev(stored: StoredModel, context: Context): Promise<Scores> {
  // As a member, a model reads text as the fusion has trimmed it.
  const model = { ...stored, trimming: context.corpus.trimming };
  return using(model, context, (open) => scoreEvidence(open, context.evidence, context));
}

async function using<T>(
  stored: StoredModel,
  context: Context,
  use: (model: Model) => Promise<T>,
): Promise<T> {
  const model = await openFitted(stored, context);
  try {
    return await use(model);
  } finally {
    await model.dispose();
  }
}
