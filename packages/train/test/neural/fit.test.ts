import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadEngine } from '@parlance/engine';
import { auc } from '@parlance/eval';
import { openModel, scoreTrials } from '@parlance/models';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../../../tools/testing/index.js';
import { prepareContext } from '../../src/data/context.js';
import { fitEncoder } from '../../src/fit/fit-encoder.js';
import { fitModel, loadRecipe } from '../../src/index.js';
import { openFitted } from '../../src/neural/trained-encoders.js';
import {
  CONVOLUTION,
  EVERY_LOSS,
  NETWORKS,
  RUNTIME,
  asModel,
  corpus,
  fitTiny,
  tiny,
  tinyRecipe,
} from './tiny.js';

const scratch = scratchFolder();

test.each(NETWORKS)('%s learns from the pairs sampler, with every loss', async (network) => {
  const set = { sampler: { kind: 'pairs', pairs: 8 }, losses: EVERY_LOSS, 'training.epochs': 5 };
  const { epochs } = await fitTiny(network, set, { devTrials: [] });
  expect(epochs.at(-1)['train/loss']).toBeLessThan(0.9 * epochs[0]['train/loss']);
});

test('epochs are compared by the scorer that the model gets, and dev is embedded once for each', async () => {
  const recipe = await tinyRecipe('luar', { 'training.epochs': 2, scorer: { kind: 'two-covariance' } });
  const logged = [];
  const context = {
    ...(await prepareContext({ corpus, ...RUNTIME })),
    logMetrics: (metrics) => logged.push(metrics),
  };
  const { encoder, scorer, metrics } = await fitEncoder(recipe, recipe.encoder, context);
  expect(scorer.kind).toBe('two-covariance');
  expect(metrics['dev/auc']).toBe(Math.max(...logged.map((epoch) => epoch['dev/auc'])));

  const { binding } = await loadEngine(RUNTIME);
  const model = await openFitted({ ...asModel(encoder), scorer }, RUNTIME);
  const executed = vi.spyOn(binding, 'executeOp');
  const base = context.dev.trials.filter(({ level }) => level === 'base');
  const scored = await scoreTrials(model, corpus, base);
  expect(
    auc(
      scored.map(({ score }) => score),
      base.map(({ same }) => same),
    ),
  ).toBe(metrics['dev/base/auc']);
  expect(executed).not.toHaveBeenCalled();
  await model.embed([['a new text']]);
  expect(executed).toHaveBeenCalled();
  executed.mockRestore();
  await model.dispose();
});

test('training needs no ONNX Runtime, even for a scorer that is a network', async () => {
  vi.stubEnv('PARLANCE_ONNXRUNTIME', join(scratch, 'missing'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const set = { 'training.epochs': 1, scorer: { kind: 'mlp', epochs: 2, units: 4 } };
  const stored = await fitModel(await tinyRecipe('convolution', set), { corpus, ...RUNTIME });
  expect(stored.scorer.kind).toBe('mlp');
  await expect(openModel(stored, { plugins: [CONVOLUTION] })).rejects.toThrow(/PARLANCE_ONNXRUNTIME/);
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

test.each([
  { model: 'no-such-folder' },
  { encoder: { kind: 'pretrained', source: 'no-such-folder' } },
  { extends: 'luar-small', encoder: { backbone: 'no-such-folder' } },
])('a fusion that cannot open its later member %j takes no step', async (later) => {
  const recipe = await loadRecipe({ members: [await tinyRecipe('luar'), later] });
  const tasks = [];
  await expect(
    fitModel(recipe, { corpus, ...RUNTIME, onProgress: ({ task }) => tasks.push(task) }),
  ).rejects.toThrow('no-such-folder');
  expect(tasks).not.toContain('training');
});
