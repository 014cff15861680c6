import { loadEngine } from '@parlance/engine';
import { describe, expect, test } from 'vitest';
import { ownedBy } from '../../src/neural/objective.js';
import { expectClose } from '../arrays.js';
import { EVERY_LOSS, NETWORKS, RUNTIME, tiny } from './tiny.js';

const engine = await loadEngine(RUNTIME);
const { tf, binding } = engine;

/** With these settings the first moments are the last step's gradients. */
const PLAIN_GRADIENTS = { 'optimiser.beta1': 0, 'optimiser.clipNorm': 0 };
const gradientsOf = ({ trainer }) => ownedBy('firstMoments', trainer.save());

function expectSameResult(actual, wanted) {
  expect(Object.keys(actual)).toEqual(Object.keys(wanted));
  for (const name of Object.keys(wanted)) expect(actual[name] / wanted[name], name).toBeCloseTo(1, 3);
}

describe.each(NETWORKS)('a %s step', (network) => {
  const everything = { losses: EVERY_LOSS, ...PLAIN_GRADIENTS };

  test('is the same compiled and eager, with dropout and every loss', async () => {
    const eager = await tiny(network, { ...everything, 'training.mode': 'eager' });
    const compiled = await tiny(network, { ...everything, 'training.mode': 'compiled' });
    for (const step of [1, 2]) {
      const result = await compiled.step(step);
      expectSameResult(result, await eager.step(step));
      expectClose(gradientsOf(compiled), gradientsOf(eager), 1e-3, 1e-5);
      const parts = Object.entries(EVERY_LOSS).map(([name, { weight = 1 }]) => weight * result[name]);
      expect(result.loss).toBeCloseTo(
        parts.reduce((a, b) => a + b),
        4,
      );
    }
  });

  test('traces its gradients and its optimiser once each, and draws its dropout masks from its seed', async () => {
    let traces = 0;
    const { step } = await tiny(network, {}, { onTrace: () => traces++ });
    const losses = [];
    for (const seed of [1, 2, 3, 1]) losses.push((await step(1, { rate: 0, seed })).loss);
    expect([traces, new Set(losses).size, losses[3]]).toEqual([2, 3, losses[0]]);
  });

  test('in chunks, with gradient caching, equals one large batch, dropout included', async () => {
    const whole = await tiny(network, everything);
    const cached = await tiny(network, { ...everything, 'training.chunkSize': 6 });
    expect((await cached.batch()).chunks).toHaveLength(2);
    expectSameResult(await cached.step(), await whole.step());
    expectClose(gradientsOf(cached), gradientsOf(whole), 1e-3, 1e-5);
  });

  test.each([{}, { 'training.mode': 'eager' }, { 'training.chunkSize': 4 }])(
    'leaks no tensor: %o',
    async (set) => {
      const counts = () => [binding.getNumOfTensors(), tf.memory().numTensors];
      const before = counts();
      const { step, trainer } = await tiny(network, { ...everything, 'optimiser.averaging': 0.9, ...set });
      await step(1);
      const running = counts();
      await step(2);
      trainer.restore(trainer.save());
      await step(3);
      expect(counts()).toEqual(running);
      trainer.dispose();
      expect(counts()).toEqual(before);
    },
  );
});

test('a step that is interrupted between chunks changes nothing and leaks nothing', async () => {
  const { step, trainer } = await tiny('luar', { 'training.chunkSize': 4 });
  await step(1);
  const before = [trainer.save(), binding.getNumOfTensors()];
  await expect(step(2, { signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
  expect([trainer.save(), binding.getNumOfTensors()]).toEqual(before);
});
