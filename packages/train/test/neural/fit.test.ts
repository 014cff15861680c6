import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cliJson, runCli, scratchFolder } from '../../../../tools/testing/index.js';
import { writeTinyCorpus } from '../../../../tools/testing/tiny-training.js';
import { fitModel } from '../../src/index.js';
import { EVERY_LOSS, NETWORKS, RUNTIME, corpus, fitTiny, tiny, tinyRecipe } from './tiny.js';

const scratch = scratchFolder();

/** The invented speakers differ in their 31 commonest words. */
const HABITS_ONLY = {
  adhominem: {
    'encoder.words': 32,
    'encoder.maskUnknownSpelling': true,
    'encoder.wordHidden': 12,
    'encoder.windowHidden': 12,
  },
  luar: { 'encoder.keptWords': 31, 'encoder.episodeLength': 10, 'encoder.pooling': 'mean' },
};

describe.each(NETWORKS)('%s', (network) => {
  test.each([
    ['pairs', { sampler: { kind: 'pairs', pairs: 8 }, losses: EVERY_LOSS }],
    ['speakers', { 'sampler.speakers': 8 }],
  ])('learns with the %s sampler', async (_, set) => {
    const { epochs } = await fitTiny(network, {
      ...HABITS_ONLY[network],
      ...set,
      'training.epochs': 12,
      'training.evaluateEvery': 12,
    });
    expect(epochs.at(-1)['train/loss']).toBeLessThan(0.9 * epochs[0]['train/loss']);
    // An LSTM of this size needs far more steps to carry over to new speakers.
    if (network === 'luar') expect(epochs.at(-1)['dev/base/auc']).toBeGreaterThan(0.58);
  });
});

test('an epoch logs its four counts and the two entropies', async () => {
  const { epochs, bayes } = await fitTiny('adhominem', {
    sampler: { kind: 'pairs', pairs: 8 },
    losses: EVERY_LOSS,
    'training.epochs': 1,
  });
  const names = Object.keys(epochs[0]);
  expect([/^sampler\//, /entropy/].map((kind) => names.filter((name) => kind.test(name)).length)).toEqual([
    4, 2,
  ]);
  expect(bayes.kind).toBe('bayes');
});

test('training stops early, and keeps the best epoch', async () => {
  const set = { 'optimiser.learningRate': 0.1, 'training.epochs': 40 };
  const { epochs, metrics, encoder } = await fitTiny('luar', { ...set, 'training.patience': 2 });
  expect(epochs).toHaveLength(metrics.best_epoch + 2);
  expect(metrics['dev/auc']).toBe(Math.max(...epochs.map((epoch) => epoch['dev/auc'])));
  expect((await fitTiny('luar', set, { stopAfterEpoch: metrics.best_epoch })).encoder).toEqual(encoder);
});

test('a loss that is not finite stops training with advice', async () => {
  await expect(fitTiny('luar', { 'optimiser.learningRate': 1e30 })).rejects.toThrow(
    /diverged.*Lower optimiser.learningRate/,
  );
});

test('frozen layers keep their weights', async () => {
  const set = { 'encoder.backbone.layers': 2, 'encoder.frozenLayers': 1 };
  const [before, after] = [
    await fitTiny('luar', { ...set, 'training.epochs': 0 }),
    await fitTiny('luar', { ...set, 'training.epochs': 1 }),
  ];
  const changed = Object.keys(before.encoder.weights).filter(
    (name) => String(before.encoder.weights[name].values) !== String(after.encoder.weights[name].values),
  );
  expect(
    new Set(changed.map((name) => /^(layers?\.\d|\w+)/.exec(name)[1].replace('layers', 'layer'))),
  ).toEqual(new Set(['layer.1', 'head']));
});

test('word vectors come from a .vec file, and can stay fixed', async () => {
  const path = join(scratch, 'words.vec');
  writeFileSync(path, '2 8\r\nunheard 0 0 0 0 0 0 0 0 \r\nyeah 1 2 3 4 5 6 7 8 \r\n');
  const { encoder } = await fitTiny('adhominem', {
    'encoder.wordVectors': path,
    'encoder.trainWordVectors': false,
    'training.epochs': 1,
  });
  expect(encoder.weights.words.values.join()).toContain(',1,2,3,4,5,6,7,8');
  await expect(tiny('adhominem', { 'encoder.wordVectors': path, 'encoder.wordSize': 9 })).rejects.toThrow(
    /wordSize/,
  );
});

test("an ensemble's members start from different seeds", async () => {
  const { members } = await fitModel(await tinyRecipe('luar', { ensemble: 2, 'training.epochs': 3 }), {
    corpus,
    ...RUNTIME,
  });
  expect(members[0].encoder.weights).not.toEqual(members[1].encoder.weights);
});

test('the example plugin trains, and its model is used with the plugin file', async () => {
  const [path, out] = [join(scratch, 'corpus.arrow'), join(scratch, 'plugin')];
  await writeTinyCorpus(path);
  await cliJson(['train', 'examples/plugin/recipe.yaml', '--corpus', path, '--out', out]);
  const evaluate = ['evaluate', '--model', out, '--corpus', path];
  const { levels } = await cliJson([...evaluate, '--plugin', 'examples/plugin/plugin.js']);
  expect(levels[0].auc).toBeGreaterThan(0.8);
  expect(await runCli(evaluate)).toMatchObject({ code: 2, stderr: expect.stringContaining('--plugin') });
});

test('a pair loss sees negatives from the speakers sampler too', async () => {
  const losses = { contrastive: {} };
  const { targets } = await (await tiny('luar', { losses })).batch();
  const onSame = targets.pairWeights.values.reduce(
    (total, weight, at) => total + weight * targets.same.values[at],
    0,
  );
  expect(onSame).toBeCloseTo(0.5, 5);
  await expect(tiny('luar', { losses, 'losses.pairs': 'drawn' })).rejects.toThrow(/no pair of two speakers/);
});
