// Tiny versions of both training steps, with dropout and every loss on.
import { memoryCorpus } from '@parlance/data';
import { loadRecipe } from '@parlance/train';
import { inventedCorpus } from '../../../../tools/testing/invented-corpus.js';
import { assemble } from '../../src/neural/assemble.js';

const corpus = memoryCorpus(
  inventedCorpus({ speakers: 8, calls: 2, utterances: 6 }).map((document) => ({
    ...document,
    split: 'train',
  })),
);

const SIZES = ['characterSize', 'characterFilters', 'wordSize', 'wordHidden', 'windowHidden', 'vectorSize'];

const RECIPES = {
  adhominem: {
    encoder: {
      kind: 'adhominem',
      ...Object.fromEntries(SIZES.map((size) => [size, 4])),
      windowLength: 6,
      hopLength: 5,
      maxWindows: 4,
      filterWidth: 2,
      minTokens: 0,
      topicPrefix: true,
      initialisation: 'glorot',
    },
    sampler: { kind: 'pairs', pairs: 4 },
    losses: { contrastive: {}, bce: {}, bayes: { size: 3 } },
  },
  luar: {
    encoder: {
      kind: 'luar',
      backbone: { layers: 1, hidden: 8, heads: 2, intermediate: 16, vocabulary: 300 },
      episodeLength: 4,
      trainTokens: 12,
      embeddingSize: 6,
      pooling: 'weighted+max',
    },
    sampler: { kind: 'speakers', speakers: 4 },
    losses: { supcon: { temperature: 0.1 }, topicAdversary: {} },
    optimiser: { weightDecay: 0.01, averaging: 0.9, clipEach: 'model' },
  },
};

export const NETWORKS = Object.keys(RECIPES);

export async function assembleTiny(network, training, { set, ...options } = {}) {
  const recipe = await loadRecipe({ ...RECIPES[network], training }, { set });
  return assemble(recipe, { corpus, seed: 1, threads: 1, ...options });
}

/** Takes `steps` steps on one batch. Returns what each reported, and the trainer's state after the last. */
export async function takeSteps(network, training, { steps = 1, ...options } = {}) {
  const { sampler, preparer, trainer } = await assembleTiny(network, training, options);
  const batch = await preparer.prepare(sampler.epoch(0).batches[0], 1);
  const results = [];
  for (let step = 1; step <= steps; step++)
    results.push(await trainer.step(batch, { step, rate: 0.01, seed: step }));
  const state = trainer.save();
  trainer.dispose();
  return { results, state };
}
