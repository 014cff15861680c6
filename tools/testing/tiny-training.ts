// Both architectures at a size that trains in a few seconds, with dropout and every other source of chance on.
import { writeSettingsFile } from '@parlance/core';
import { assignSplits, memoryCorpus, saveCorpus, withSplits } from '@parlance/data';
import { inventedCorpus } from './invented-corpus.js';

export const TINY_RECIPES = {
  adhominem: {
    encoder: {
      kind: 'adhominem',
      ...{
        windowLength: 8,
        hopLength: 8,
        maxWindows: 6,
        randomWindows: 3,
        minTokens: 10,
        charactersPerWord: 4,
      },
      ...{
        characterSize: 4,
        characterFilters: 4,
        filterWidth: 2,
        wordSize: 8,
        wordHidden: 4,
        windowHidden: 4,
        vectorSize: 4,
      },
    },
    sampler: { kind: 'pairs', pairs: 4 },
    optimiser: { learningRate: 0.01, schedule: 'cosine', averaging: 0.9 },
    training: { epochs: 4 },
    scorer: { kind: 'bayes' },
  },
  luar: {
    encoder: {
      kind: 'luar',
      backbone: { layers: 1, hidden: 8, heads: 2, intermediate: 16, vocabulary: 400 },
      ...{ episodeLength: 4, trainTokens: 8, embeddingSize: 8 },
    },
    sampler: { kind: 'speakers', speakers: 4 },
    losses: { supcon: { temperature: 0.1 } },
    optimiser: { learningRate: 0.01, weightDecay: 0.01 },
    // Two chunks, so that a step uses gradient caching.
    training: { epochs: 4, chunkSize: 4 },
  },
};

export async function writeTinyCorpus(path: string, seed = 1): Promise<void> {
  const corpus = memoryCorpus(inventedCorpus({ speakers: 60, utterances: 10, seed }));
  await saveCorpus(path, withSplits(corpus, assignSplits(corpus)));
}

export async function writeTinyRecipe(
  path: string,
  architecture: keyof typeof TINY_RECIPES,
  training: object = {},
): Promise<void> {
  const recipe = TINY_RECIPES[architecture];
  await writeSettingsFile(path, { ...recipe, training: { ...recipe.training, ...training } });
}
