import { join } from 'node:path';
import { memoryCorpus } from '@parlance/data';
import { openModel, saveModel } from '@parlance/models';
import { fitModel } from '@parlance/train';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../../tools/testing/index.js';
import { largestGap } from '../arrays.js';
import { CONVOLUTION, RUNTIME, asModel, corpus, documents, fitTiny, tiny, tinyRecipe } from './tiny.js';

const scratch = scratchFolder();
const plugins = [CONVOLUTION];

/** The same speakers, who now say "zwölf" for "yeah". */
const other = memoryCorpus(
  (await corpus.read([...corpus.entries.keys()])).map((document) => ({
    ...document,
    utterances: document.utterances.map((text) => text.replaceAll('yeah', 'zwölf')),
  })),
);
const SPOKEN = { normalisation: 'spoken', 'training.epochs': 0 };
const ONE_EPOCH = { 'training.epochs': 1, 'sampler.speakers': 16, 'training.mode': 'eager' };

async function vectorOf(encoder, utterances) {
  const model = await openModel(asModel(encoder), { plugins, ...RUNTIME });
  return (await model.embed([utterances]).finally(() => model.dispose()))[0];
}

describe.each([
  ['adhominem', 'words'],
  ['luar', 'embeddings.words'],
  ['convolution', 'words'],
])('%s', async (network, table) => {
  const { encoder: trained } = await fitTiny(network, ONE_EPOCH, { devTrials: [] });
  const from = join(scratch, network);
  await saveModel({ ...asModel(trained), name: `first ${network}` }, from);
  const options = { corpus: other, devTrials: [], from, seed: 2 };

  test('starts as the trained model, with the new words added, and goes on from there', async () => {
    const { encoder, parents } = await fitTiny(network, { 'training.epochs': 0 }, options);
    expect(parents.map(({ name }) => name)).toEqual([`first ${network}`]);
    expect(encoder.weights[table].shape[0]).toBeGreaterThan(trained.weights[table].shape[0]);
    const known = documents[0].utterances;
    expect(largestGap(await vectorOf(encoder, known), await vectorOf(trained, known))).toBeLessThan(1e-6);

    const { encoder: further } = await fitTiny(network, ONE_EPOCH, options);
    const added = ({ weights }) => weights[table].values.slice(trained.weights[table].values.length - 8);
    expect(largestGap(added(further), added(encoder))).toBeGreaterThan(1e-3);
  });

  test('trains all but the weights that are frozen by name', async () => {
    const [group] = table.split('.');
    const set = { ...ONE_EPOCH, 'training.freeze': [group] };
    const { encoder } = await fitTiny(network, set, { from, devTrials: [] });
    for (const [name, { values }] of Object.entries(trained.weights)) {
      expect(largestGap(encoder.weights[name].values, values) === 0, name).toBe(name.split('.')[0] === group);
    }
  });
});

test("a fusion gives the member that fits, whose sizes take the place of the recipe's", async () => {
  const { encoder } = await fitTiny(
    'adhominem',
    { 'training.epochs': 0, 'encoder.vectorSize': 5 },
    { devTrials: [] },
  );
  const members = [asModel({ kind: 'tfidf', settings: {}, weights: {}, files: {} }), asModel(encoder)];
  const from = join(scratch, 'fusion');
  await saveModel({ ...asModel(undefined), members }, from);
  const warnings = [];
  const { objective } = await tiny('adhominem', {}, { from, onWarning: (text) => warnings.push(text) });
  expect([objective.network.dimension, warnings]).toEqual([5, [expect.stringContaining('vectorSize 5')]]);
  await expect(tiny('luar', {}, { from })).rejects.toThrow(
    /is luar, so it cannot start from .* tfidf, adhominem/,
  );
});

test("a plugin that cannot add words keeps the trained model's, with a warning", async () => {
  const set = {
    ...{ plugins: ['examples/plugin/plugin.js'], 'training.epochs': 0 },
    encoder: { kind: 'plugin', name: 'bag-of-words', settings: { words: 300, size: 4 } },
  };
  const { encoder } = await fitTiny('convolution', set, { devTrials: [] });
  const from = join(scratch, 'bag');
  await saveModel(asModel(encoder), from);
  const warnings = [];
  const options = { corpus: other, devTrials: [], from, seed: 2, onWarning: (text) => warnings.push(text) };
  expect((await fitTiny('convolution', set, options)).encoder).toEqual(encoder);
  expect(warnings).toEqual([expect.stringContaining('no new words')]);
});

test.each([
  [{ 'encoder.settings.size': 4 }, /"words" is \d+ × 4, and \d+ × 8 in the starting model/],
  [{ 'training.freeze': ['word'] }, /no weight "word". It has: words, convolution, head/],
  [{ 'training.freeze': ['words', 'convolution', 'head'] }, /no weight of the encoder to train/],
])('%j is refused with the cause', async (set, message) => {
  await expect(tiny('convolution', set, { from: join(scratch, 'convolution') })).rejects.toThrow(message);
});

test('starting from a model that read its text in another form gets a warning', async () => {
  const from = join(scratch, 'spoken');
  await saveModel(await fitModel(await tinyRecipe('convolution', SPOKEN), { corpus, ...RUNTIME }), from);
  const warnings = [];
  const options = { from, onWarning: (text) => warnings.push(text) };
  await tiny('convolution', SPOKEN, options);
  expect(warnings).toEqual([]);
  await tiny('convolution', {}, options);
  expect(warnings).toEqual([expect.stringContaining('set normalisation=spoken')]);
});

test('a backbone is a parent too', async () => {
  const set = { 'encoder.backbone': join(scratch, 'luar') };
  expect((await tiny('luar', set)).parents.map(({ name }) => name)).toEqual(['first luar']);
});
