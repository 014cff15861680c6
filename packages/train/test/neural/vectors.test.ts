import { Random } from '@parlance/core';
import { POOLINGS, loadEncoder } from '@parlance/models/internal';
import { describe, expect, test } from 'vitest';
import { packEpisodes } from '../../../models/src/encoders/transformer/luar/batch.js';
import { trainedParts } from '../../src/neural/selection.js';
import { largestGap } from '../arrays.js';
import { NETWORKS, RUNTIME, documents, drawFor, tiny } from './tiny.js';

/** Of every length from no utterance to ten. */
const uneven = documents
  .slice(0, 11)
  .map((each, length) => ({ ...each, utterances: each.utterances.slice(0, length) }));

describe.each(NETWORKS)("a document's %s vector", (network) => {
  test.each([
    ['whole', () => undefined],
    ['as training crops and pads it', drawFor],
  ])('is the same alone and in any batch: %s', async (_, draw) => {
    const { objective, vectorsOf } = await tiny(network);
    const embed = (batch) => vectorsOf(objective.network.prepare(batch, draw(batch)));
    const alone = new Map(uneven.map((document) => [document, embed([document])[0]]));
    expect(new Set([...alone.values()].map(String)).size).toBe(uneven.length);
    for (const size of [2, 5, 11]) {
      const batch = new Random(size).shuffled(uneven).slice(0, size);
      const wanted = batch.flatMap((document) => alone.get(document));
      expect(largestGap(embed(batch).flat(), wanted)).toBeLessThan(1e-5);
    }
  });
});

test('packed rows give the vectors of one padded row for each utterance', async () => {
  const { vectorsOf, step } = await tiny('luar');
  await step(1, { rate: 0.2 }); // At the first weights, attention hardly tells tokens apart.
  const episodes = [
    ['123', '45', '6'],
    ['7', '89'],
    ['1234567', '21'],
  ];
  const packed = packEpisodes(episodes, (text) => [...text].map(Number), { rowLength: 8, width: 3 });
  // Three rows, and an empty one that makes their number even.
  expect(packed.ids.shape[0]).toBe(4);
  expect(packed.ids.values.slice(3 * 8)).toEqual(new Int32Array(8));
  const rows = (valueAt) => ({
    shape: [7, 8],
    values: Int32Array.from(
      episodes
        .flat()
        .flatMap((text, row) => Array.from({ length: 8 }, (_, place) => valueAt(text[place], row, place))),
    ),
  });
  const padded = {
    ...packed,
    ids: rows((token) => Number(token ?? 0)),
    positions: rows((_token, _row, place) => place),
    segments: rows((token, row) => (token ? row : 9)),
  };
  expect(largestGap(vectorsOf(packed).flat(), vectorsOf(padded).flat())).toBeLessThan(1e-5);
});

test.each([
  ['adhominem', {}],
  ['adhominem', { 'encoder.topicPrefix': true, 'encoder.words': 20 }],
  ['adhominem', { 'encoder.maskUnknownSpelling': true, 'encoder.words': 20, 'encoder.characters': 10 }],
  ...POOLINGS.map((pooling) => ['luar', { 'encoder.pooling': pooling }]),
  ['luar', { 'encoder.keptWords': 20, 'encoder.episodeAttention': false, 'encoder.embeddingSize': 0 }],
])('ONNX Runtime gives the vectors of the training engine after training: %s %o', async (network, set) => {
  const assembly = await tiny(network, set);
  const inputs = assembly.objective.network.prepare(uneven);
  const untrained = assembly.vectorsOf(inputs).flat();
  for (const step of [1, 2, 3]) await assembly.step(step, { rate: 0.05 });
  const wanted = assembly.vectorsOf(inputs).flat();
  expect(largestGap(untrained, wanted)).toBeGreaterThan(0.1);

  const encoder = await loadEncoder(trainedParts(assembly, assembly.trainer.modelWeights()).encoder, RUNTIME);
  const vectors = await encoder.embed(uneven);
  await encoder.dispose();
  expect(
    largestGap(
      vectors.flatMap((vector) => [...vector]),
      wanted,
    ),
  ).toBeLessThan(1e-4);
});
