// Both architectures at the smallest useful size, assembled as training assembles them.
import { Random } from '@parlance/core';
import { assignSplits, makeTrials, memoryCorpus, withSplits } from '@parlance/data';
import { toTensors } from '@parlance/engine';
import { loadRecipe } from '@parlance/train';
import { onTestFinished } from 'vitest';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';
import { inventedCorpus } from '../../../../tools/testing/invented-corpus.js';
import { assemble } from '../../src/neural/assemble.js';
import { fitNeuralEncoder } from '../../src/neural/fit.js';

const SIZES = ['characterSize', 'characterFilters', 'wordHidden', 'windowHidden'];

const ENCODERS = {
  adhominem: {
    ...{ kind: 'adhominem', initialisation: 'glorot', minTokens: 0 },
    ...Object.fromEntries(SIZES.map((size) => [size, 4])),
    ...{ wordSize: 8, vectorSize: 8, charactersPerWord: 4, filterWidth: 2 },
    ...{ windowLength: 8, hopLength: 7, maxWindows: 8 },
  },
  luar: {
    kind: 'luar',
    backbone: { layers: 1, hidden: 16, heads: 2, intermediate: 16, vocabulary: 500 },
    ...{ episodeLength: 4, trainTokens: 16, embeddingSize: 8 },
  },
};

export const NETWORKS = Object.keys(ENCODERS);

/** The manual's plugin. It can be named wherever a built-in network can. */
export const CONVOLUTION = 'examples/plugin/convolution.ts';
const PLUGIN_RECIPE = {
  plugins: [CONVOLUTION],
  encoder: { kind: 'plugin', name: 'convolution', settings: { size: 8, crop: 32 } },
};

export function asModel(encoder) {
  const scorer = { kind: 'cosine', settings: {}, weights: {}, files: {} };
  return { name: 'tiny', trimming: { skipUtterances: 0 }, normalisation: 'none', encoder, scorer };
}

export const WITHOUT_DROPOUT = {
  adhominem: { 'encoder.dropout': { characters: 0, lstm: 0, attention: 0, metric: 0 } },
  luar: { 'encoder.dropout': 0 },
};

export const EVERY_LOSS = {
  contrastive: { weight: 0.5 },
  bce: { weight: 2 },
  bayes: { size: 3 },
  supcon: { temperature: 0.1 },
  topicAdversary: { weight: 0.1 },
};

const whole = memoryCorpus(inventedCorpus({ speakers: 60, utterances: 10 }));
export const corpus = withSplits(whole, assignSplits(whole));
export const devTrials = await makeTrials(corpus, { split: 'dev' });
export const documents = await corpus.read(corpus.rowsIn('train'));
export const RUNTIME = { device: TEST_DEVICE, threads: 1 };

export function trainingCorpus(given) {
  return memoryCorpus(given.map((document) => ({ ...document, split: 'train' })));
}

/** `set` holds overrides, as `--set` gives them. */
export function tinyRecipe(network, set = {}) {
  return loadRecipe(
    {
      ...(network === 'convolution' ? PLUGIN_RECIPE : { encoder: ENCODERS[network] ?? { kind: network } }),
      sampler: { kind: 'speakers', speakers: 4 },
      losses: { supcon: { temperature: 0.1 } },
      optimiser: { learningRate: 0.01 },
      training: { precision: 'float32' },
    },
    { set },
  );
}

/** The assembly, with short ways to drive it. It is disposed of when the test ends. */
export async function tiny(network, set = {}, options = {}) {
  const assembly = await assemble(await tinyRecipe(network, set), {
    corpus,
    seed: 1,
    ...RUNTIME,
    ...options,
  });
  const { engine, sampler, preparer, trainer, objective } = assembly;
  const { tf } = engine;
  onTestFinished(() => trainer.dispose());
  const batch = (index = 0) => preparer.prepare(sampler.epoch(0).batches[index], index + 1);
  return {
    ...assembly,
    batch,
    /** Every step is on the first batch. */
    step: async (step = 1, settings = {}) =>
      trainer.step(await batch(), { step, rate: 0.01, seed: step, ...settings }),
    /** The training engine's vectors at the present weights, without dropout. */
    vectorsOf: (inputs) =>
      tf.tidy(() => {
        const weights = toTensors(tf, { ...objective.initialWeights(), ...trainer.modelWeights() });
        return objective.encode(weights, toTensors(tf, inputs)).arraySync();
      }),
  };
}

/** A draw in which each document's choices follow from its id. */
export function drawFor(given) {
  return { batch: new Random(0), each: given.map(({ id }) => new Random(0, id)), sharePairMasks: false };
}

export async function fitTiny(network, set = {}, options = {}) {
  const epochs = [];
  const fit = await fitNeuralEncoder(await tinyRecipe(network, set), {
    ...{ corpus, devTrials, seed: 1, ...RUNTIME },
    logMetrics: (metrics) => void epochs.push(metrics),
    ...options,
  });
  return { ...fit, epochs };
}
