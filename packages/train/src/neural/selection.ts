// Measures a set of weights on the dev trials, on the training engine.
import { groupBy, mean } from '@parlance/core';
import type { Trial } from '@parlance/data';
import { type Weights, toTensors } from '@parlance/engine';
import { auc, eer } from '@parlance/eval';
import { type Model, type StoredModel, type StoredPart, scoreVectors } from '@parlance/models';
import { isPlainScorer, rowsOfTrials } from '@parlance/models/internal';
import type { Assembly, AssemblyOptions } from './assemble.js';
import { ENCODER, ownedBy } from './objective.js';
import type { NeuralRecipe } from './schema.js';
import { markAsTrained, openFitted } from './trained-encoders.js';

/** What selects the best epoch: the mean AUC over the levels. */
export const SELECTION_METRIC = 'dev/auc';

export interface TrainedParts {
  encoder: StoredPart;
  /** The trained two-covariance layer as a scorer, if the recipe has that loss. */
  bayes?: StoredPart;
  /** The scorer that `fitScorer` gave for these weights, if they were measured in this process. */
  scorer?: StoredPart;
  /** The models that training started from. */
  parents?: StoredModel[];
}

/** The weights that are kept as the best are those that were measured, so that work is not done again. */
const partsByWeights = new WeakMap<Weights, TrainedParts>();

export function trainedParts(assembly: Assembly, weights: Weights): TrainedParts {
  const known = partsByWeights.get(weights);
  if (known) return known;
  const { objective, engine, parents, plugins } = assembly;
  const { network, losses, ops } = objective;
  const { tf } = engine;
  const parts: TrainedParts = {
    encoder: network.store({ ...network.initialWeights, ...ownedBy(ENCODER, weights) }),
    parents,
  };
  const loss = losses.find((each) => each.asScorer !== undefined);
  if (loss)
    tf.tidy(() => void (parts.bayes = loss.asScorer!(ops, toTensors(tf, ownedBy(loss.name, weights)))));
  markAsTrained(parts.encoder, plugins);
  partsByWeights.set(weights, parts);
  return parts;
}

/** Without `fitScorer`: the recipe's scorer if it needs no fitting, or else the measure that the losses train. */
function unfittedScorer({ scorer, losses }: NeuralRecipe, { bayes }: TrainedParts): StoredPart {
  if (bayes && scorer?.kind === bayes.kind) return bayes;
  const kind =
    scorer && isPlainScorer(scorer.kind) ? scorer.kind : losses.supcon?.weight ? 'cosine' : 'distance';
  return { kind, settings: {}, weights: {}, files: {} };
}

async function embedRows(
  model: Model,
  options: AssemblyOptions,
  rows: number[],
): Promise<Map<string, Float32Array>> {
  const vectors = new Map<string, Float32Array>();
  for await (const batch of model.embedCorpus(options.corpus, rows, {
    signal: options.signal,
    onProgress: (progress) => options.onProgress?.({ ...progress, task: 'scoring dev' }),
  })) {
    batch.ids.forEach((id, index) => vectors.set(id, batch.vectors[index]));
  }
  return vectors;
}

async function scoreDev(
  recipe: NeuralRecipe,
  assembly: Assembly,
  weights: Weights,
  options: AssemblyOptions & { devTrials: readonly Trial[] },
): Promise<number[]> {
  const { corpus, devTrials, signal, device, threads } = options;
  const parts = trainedParts(assembly, weights);
  parts.scorer ??= await options.fitScorer?.(parts);
  const scorer = parts.scorer ?? unfittedScorer(recipe, parts);
  const outline = { name: 'training', trimming: corpus.trimming, normalisation: 'none' as const };
  const model = await openFitted(
    { ...outline, encoder: parts.encoder, scorer },
    { device, threads, plugins: recipe.plugins },
  );
  try {
    const vectors = await embedRows(model, options, rowsOfTrials(corpus, devTrials));
    return await scoreVectors(model.scorer, vectors, devTrials, { signal });
  } finally {
    await model.dispose();
  }
}

/** AUC and EER of each level that has both classes, and their means. Empty if there is no such level. */
export async function measureOnDev(...args: Parameters<typeof scoreDev>): Promise<Record<string, number>> {
  const { devTrials } = args[3];
  const levels = [...groupBy(devTrials.keys(), (index) => devTrials[index].level ?? 'all')]
    .map(([level, indices]) => ({
      level,
      indices,
      same: indices.map((index) => devTrials[index].same === true),
    }))
    .filter(({ same }) => same.includes(true) && same.includes(false));
  if (levels.length === 0) return {};
  const scores = await scoreDev(...args);
  const metrics: Record<string, number> = {};
  for (const [name, measure] of Object.entries({ auc, eer })) {
    const values = levels.map(({ indices, same }) =>
      measure(
        indices.map((index) => scores[index]),
        same,
      ),
    );
    metrics[`dev/${name}`] = mean(values);
    levels.forEach(({ level }, index) => (metrics[`dev/${level}/${name}`] = values[index]));
  }
  return metrics;
}
