// A third of each invented text is its speaker's favourite words, and a third is its topic's nouns. Nothing is masked,
// so an encoder has to learn which third to trust.
import { memoryCorpus } from '@parlance/data';
import { auc } from '@parlance/eval';
import { openModel } from '@parlance/models';
import { NETWORKS } from '@parlance/models/internal';
import { expect, test } from 'vitest';
import { inventedCorpus } from '../../../../tools/testing/invented-corpus.js';
import { CONVOLUTION, RUNTIME, asModel, fitTiny } from './tiny.js';

const whole = memoryCorpus(
  inventedCorpus({ speakers: 200, calls: 2, utterances: 20 }).map((one) => ({ ...one, split: 'train' })),
);
const unseen = inventedCorpus({ speakers: 20, utterances: 40, seed: 2 });

/** Sizes and rates at which each learns in a few seconds. A network without an entry has its defaults. */
const SETTINGS = {
  adhominem: {
    ...{ 'encoder.windowLength': 140, 'encoder.hopLength': 140, 'encoder.randomWindows': 1 },
    ...{
      'encoder.wordSize': 16,
      'encoder.wordHidden': 16,
      'encoder.windowHidden': 16,
      'encoder.vectorSize': 24,
    },
    'encoder.dropout': { characters: 0, lstm: 0, attention: 0, metric: 0 },
    'training.epochs': 10,
  },
  luar: {
    ...{ 'encoder.episodeLength': 20, 'encoder.episodeSize': 'fixed', 'encoder.episodeAttention': false },
    ...{
      'encoder.backbone.hidden': 32,
      'encoder.pooling': 'weighted',
      'encoder.embeddingSize': 0,
      'encoder.dropout': 0,
    },
  },
  convolution: { 'encoder.settings.size': 32, 'encoder.settings.crop': 96 },
};
const TRAINING = { 'sampler.speakers': 20, 'optimiser.schedule': 'cosine', 'training.epochs': 4 };

/** Over all pairs of unseen speakers' texts: how well the cosine tells the speaker, and, between two speakers, the topic. */
async function measure(network, changes = {}) {
  const set = { ...TRAINING, ...SETTINGS[network], ...changes };
  const { encoder } = await fitTiny(network, set, { corpus: whole, devTrials: [] });
  const model = await openModel(asModel(encoder), { plugins: [CONVOLUTION], ...RUNTIME });
  const vectors = await model.embed(unseen).finally(() => model.dispose());
  const pairs = unseen.flatMap((left, row) =>
    unseen.slice(0, row).map((right, column) => ({
      score: model.score(vectors[row], vectors[column]),
      sameSpeaker: left.speaker === right.speaker,
      sameTopic: left.topic === right.topic,
    })),
  );
  const aucOf = (some, label) =>
    auc(
      some.map(({ score }) => score),
      some.map((pair) => pair[label]),
    );
  return {
    style: aucOf(pairs, 'sameSpeaker'),
    topic: aucOf(
      pairs.filter(({ sameSpeaker }) => !sameSpeaker),
      'sameTopic',
    ),
  };
}

test.each([...Object.keys(NETWORKS), 'convolution'])(
  '%s learns the planted style, and not the planted topic',
  async (network) => {
    const [before, after] = [await measure(network, { 'training.epochs': 0 }), await measure(network)];
    expect(before.topic).toBeGreaterThan(0.65);
    expect(after.style).toBeGreaterThan(0.9);
    expect(after.topic).toBeLessThan(0.6);
  },
);
