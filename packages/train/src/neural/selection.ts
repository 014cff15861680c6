// Measures a set of weights on the dev trials, through the same encoder that the saved model will use.
import { groupBy, mean } from '@parlance/core';
import type { Trial } from '@parlance/data';
import { type Weights, toTensors } from '@parlance/engine';
import { auc, eer } from '@parlance/eval';
import {
  type StoredPart,
  loadAdhominemEncoder,
  loadScorer,
  loadTransformerEncoder,
  rowsOfTrials,
  scoreVectors,
} from '@parlance/models';
import type { Assembly, AssemblyOptions } from './assemble.js';
import { bayesScorerPart } from './losses/bayes.js';
import { pluginEncoderLoader } from './networks/plugin.js';
import { ENCODER, ownedBy } from './objective.js';
import type { NeuralRecipe } from './schema.js';

/** What selects the best epoch: the mean AUC over the levels. */
export const SELECTION_METRIC = 'dev/auc';

export interface TrainedParts {
  encoder: StoredPart;
  /** The trained two-covariance layer as a scorer, if the recipe has that loss. */
  bayes?: StoredPart;
}

export function trainedParts({ objective, engine: { tf } }: Assembly, weights: Weights): TrainedParts {
  const { network, losses } = objective;
  const parts: TrainedParts = {
    encoder: network.store({ ...network.initialWeights, ...ownedBy(ENCODER, weights) }),
  };
  if (losses.some(({ name }) => name === 'bayes')) {
    tf.tidy(() => void (parts.bayes = bayesScorerPart(tf, toTensors(tf, ownedBy('bayes', weights)))));
  }
  return parts;
}

/** The recipe's scorer if it needs no fitting. Otherwise the measure that the losses train. */
function selectingScorer({ scorer, losses }: NeuralRecipe, { bayes }: TrainedParts): StoredPart {
  if (bayes && scorer?.kind === 'bayes') return bayes;
  const isGeometric = scorer?.kind === 'cosine' || scorer?.kind === 'distance';
  const kind = isGeometric ? scorer.kind : losses.supcon?.weight ? 'cosine' : 'distance';
  return { kind, settings: {}, weights: {}, files: {} };
}

async function scoreDev(
  recipe: NeuralRecipe,
  assembly: Assembly,
  weights: Weights,
  options: AssemblyOptions & { devTrials: readonly Trial[] },
): Promise<number[]> {
  const { corpus, devTrials, signal } = options;
  const parts = trainedParts(assembly, weights);
  const loaders = {
    adhominem: loadAdhominemEncoder,
    luar: loadTransformerEncoder,
    plugin: pluginEncoderLoader(recipe.plugins),
  };
  const encoder = await loaders[recipe.encoder.kind](parts.encoder, options);
  try {
    const rows = rowsOfTrials(corpus, devTrials);
    const vectors = new Map<string, Float32Array>();
    for await (const documents of corpus.batches(rows)) {
      const embedded = await encoder.embed(documents, {
        signal,
        onProgress: ({ done }) =>
          options.onProgress?.({ task: 'scoring dev', done: vectors.size + done, total: rows.length }),
      });
      documents.forEach(({ id }, index) => vectors.set(id, embedded[index]));
    }
    const scorer = await loadScorer(selectingScorer(recipe, parts), encoder.dimension);
    return await scoreVectors(scorer, vectors, devTrials, { signal });
  } finally {
    await encoder.dispose?.();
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
