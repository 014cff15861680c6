// Several corpora at once, one of them without speaker labels, and the layout of the recipes for speech.
import { LAYOUTS, joinCorpora, memoryCorpus, relayout } from '@parlance/data';
import { openModel } from '@parlance/models';
import { fitModel, loadRecipe } from '@parlance/train';
import { expect, test } from 'vitest';
import { inventedCorpus } from '../../../../tools/testing/invented-corpus.js';
import { checkpoint } from '../../../models/test/transformer/checkpoints.js';
import { withUnlabelled } from '../../src/neural/unlabelled.js';
import { RUNTIME, tinyRecipe } from './tiny.js';

const domain = (name, speakers, change = (document) => document) =>
  memoryCorpus(
    inventedCorpus({ speakers, calls: 2, utterances: 6, seed: name.length }).map((one) =>
      change({ ...one, domain: name }),
    ),
  );
const unlabelled = domain('meetings', 10, ({ utterances, ...rest }) => ({
  ...rest,
  speaker: undefined,
  utterances: utterances.map((text) => `zwölf ${text}`),
}));

test.each([false, true])('with sampler.unlabelled=%s, of three corpora without splits', async (isTaken) => {
  const corpus = joinCorpora([domain('calls', 20), domain('talk', 10), unlabelled]);
  const recipe = await tinyRecipe('convolution', {
    ...{ 'sampler.unlabelled': isTaken, 'training.epochs': 1 },
    'training.augment': { crop: 0.5, minWords: 10, relayout: 0.5 },
  });
  const [messages, epochs] = [[], []];
  const { encoder } = await fitModel(recipe, {
    ...{ corpus, ...RUNTIME },
    onMessage: (text) => messages.push(text),
    logMetrics: (metrics) => epochs.push(metrics),
  });
  expect(JSON.parse(encoder.files['words.json']).includes('zwölf')).toBe(isTaken);
  expect(epochs[0]['sampler/halved_documents'] > 0).toBe(isTaken);
  expect(messages).toContainEqual(
    expect.stringMatching(
      isTaken ? /also learns from 20 documents/ : /sampler.unlabelled=true .* 20 documents/,
    ),
  );
});

test('a document without a speaker is not learned from if it, or its conversation, is held out', async () => {
  const documents = [
    { speaker: 'ana', conversation: 'a', split: 'train' },
    { speaker: 'ben', conversation: 'b', split: 'test' },
    { conversation: 'a' },
    { conversation: 'b' },
    { conversation: 'c', split: 'dev' },
    {},
  ].map((labels, index) => ({ id: `${index}`, utterances: [`text ${index}`], ...labels }));
  const recipe = await tinyRecipe('convolution', { 'sampler.unlabelled': true });
  expect(withUnlabelled(memoryCorpus(documents), recipe, {}).rowsIn('train')).toEqual([0, 2, 5]);
});

test.each([
  ['adhominem-small', { 'encoder.minTokens': 0 }],
  [
    'luar-small',
    { normalisation: 'spoken', 'encoder.backbone': checkpoint('sbert'), 'encoder.trainTokens': 8 },
  ],
])('%s, on spoken words, gives the same words the same vector in every layout', async (name, small) => {
  const set = { ...small, 'training.epochs': 0, scorer: { kind: 'cosine' } };
  const stored = await fitModel(await loadRecipe(name, { set }), { corpus: domain('calls', 10), ...RUNTIME });
  const [one, other] = inventedCorpus({ speakers: 2, calls: 1 }).map(({ utterances }) => utterances);
  const model = await openModel(stored, RUNTIME);
  const vectorOf = async (text) => (await model.embed([text]))[0];
  const wanted = await vectorOf(one);
  expect(await vectorOf(other)).not.toEqual(wanted);
  for (const layout of LAYOUTS) expect(await vectorOf(relayout(one, layout)), layout).toEqual(wanted);
  await model.dispose();
});
