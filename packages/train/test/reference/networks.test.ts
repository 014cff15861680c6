import { Random } from '@parlance/core';
import { compile, createOps, loadEngine, toTensors, toWeights } from '@parlance/engine';
import { AdhominemVocabulary, loadEncoder } from '@parlance/models/internal';
import { describe, expect, test } from 'vitest';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';
import { adhominemForward } from '../../../models/src/encoders/adhominem/forward.js';
import { adhominemSchema } from '../../../models/src/encoders/adhominem/recipe.js';
import { adhominemPreparer } from '../../../models/src/encoders/adhominem/training-batch.js';
import { packedForward } from '../../../models/src/encoders/transformer/forward.js';
import { packEpisodes } from '../../../models/src/encoders/transformer/luar/batch.js';
import { createLosses, lossesSchema } from '../../src/neural/losses/index.js';
import { batchTargets } from '../../src/neural/losses/targets.js';
import { Objective, ownedBy } from '../../src/neural/objective.js';
import { expectClose, largestGap } from '../arrays.js';
import { fixture } from './fixtures.js';

const engine = await loadEngine({ device: TEST_DEVICE, threads: 1 });
const { tf } = engine;

const adhominem = fixture('adhominem');
const recipe = adhominemSchema.parse({ kind: 'adhominem', ...adhominem.sizes });
const luar = fixture('luar');
const luarSettings = {
  config: luar.config,
  episodeAttention: true,
  pooling: 'max',
  embeddingSize: luar.vectors.shape[1],
};

const NETWORKS = {
  AdHominem: {
    wanted: adhominem,
    inputs: adhominemPreparer(recipe, new AdhominemVocabulary(adhominem.vocabulary))(adhominem.documents),
    forward: (pass) => adhominemForward(pass, recipe.dropout).vector,
  },
  // PyTorch pads each utterance to a row of its own, so this also shows that packed equals padded.
  LUAR: {
    wanted: luar,
    inputs: packEpisodes(
      luar.documents.map(({ utterances }) => utterances),
      (text) => luar.tokens[text],
      { rowLength: luar.rowLength, width: 4 },
    ),
    forward: (pass) => packedForward(pass, luarSettings).vector,
  },
};

function differentiate({ wanted, inputs, forward }, loss, { mode = 'compiled', precision = 'float32' }) {
  const settings = lossesSchema.parse({ [loss]: wanted.settings[loss] ?? {} });
  const context = { dimension: wanted.vectors.shape[1], topicCount: 0, random: new Random(0) };
  const objective = new Objective(createOps(engine, precision), { forward }, createLosses(settings, context));
  const targets = batchTargets(wanted.documents, new Map(), settings, false);
  const weights = Object.fromEntries(
    Object.keys(wanted.losses[loss].gradients).map((name) => [name, wanted.weights[name]]),
  );
  const run = compile(
    engine,
    ({ weights, inputs, targets }) => ({
      vectors: objective.encode(weights, inputs),
      ...objective.differentiate(weights, () =>
        objective.lossValues(weights, objective.encode(weights, inputs), targets),
      ),
    }),
    { mode },
  );
  const { vectors, losses, gradients } = run({
    weights: toTensors(tf, weights),
    inputs: toTensors(tf, inputs),
    targets: toTensors(tf, targets),
  });
  return { vectors: vectors.dataSync(), value: losses.dataSync()[0], gradients: toWeights(gradients) };
}

describe.each(Object.entries(NETWORKS))('a tiny %s', (_, network) => {
  const { wanted } = network;
  const cases = Object.keys(wanted.losses).flatMap((loss) => [
    [loss, 'eager'],
    [loss, 'compiled'],
  ]);

  test.each(cases)("has PyTorch's vectors, %s loss and gradients: %s", (loss, mode) => {
    const { vectors, value, gradients } = differentiate(network, loss, { mode });
    expect(largestGap(vectors, wanted.vectors.values)).toBeLessThan(1e-5);
    expect(value).toBeCloseTo(wanted.losses[loss].value, 4);
    expectClose(gradients, wanted.losses[loss].gradients, 2e-4);
  });

  test('comes close to them in bfloat16, and no closer', () => {
    const { vectors, value, gradients } = differentiate(network, 'supcon', { precision: 'bfloat16' });
    const gap = largestGap(vectors, wanted.vectors.values);
    expect(gap).toBeGreaterThan(1e-4);
    expect(gap).toBeLessThan(0.05);
    expect(value / wanted.losses.supcon.value).toBeCloseTo(1, 1);
    expectClose(gradients, wanted.losses.supcon.gradients, 0.1, 1e-3);
  });
});

test("LUAR's rows really hold several utterances", () => {
  expect(NETWORKS.LUAR.inputs.ids.shape[0]).toBeLessThan(Object.keys(luar.tokens).length);
});

test("ONNX Runtime gives PyTorch's AdHominem vectors", async () => {
  const stored = {
    kind: 'adhominem',
    settings: adhominem.sizes,
    weights: ownedBy('encoder', adhominem.weights),
    files: { 'vocabulary.json': JSON.stringify(adhominem.vocabulary) },
  };
  const encoder = await loadEncoder(stored, { device: TEST_DEVICE, threads: 1 });
  const vectors = await encoder.embed(adhominem.documents);
  const values = vectors.flatMap((vector) => [...vector]);
  expect(largestGap(values, adhominem.vectors.values)).toBeLessThan(1e-4);
});
