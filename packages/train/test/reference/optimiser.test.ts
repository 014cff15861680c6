import { compile, loadEngine, toTensors, toWeights } from '@parlance/engine';
import { expect, test } from 'vitest';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';
import {
  initialState,
  optimiserSchema,
  scheduledRate,
  stepScalars,
  update,
} from '../../src/neural/optimiser.js';
import { expectClose } from '../arrays.js';
import { fixture } from './fixtures.js';

const engine = await loadEngine({ device: TEST_DEVICE, threads: 1 });
const { tf } = engine;
const { start, rates, gradients, cases } = fixture('adamw');

/** The state after each step. */
function optimise(given) {
  const settings = optimiserSchema.parse(given);
  const step = compile(engine, (input) => update(tf, settings, input, () => 1));
  let state = initialState(tf, settings, toTensors(tf, start));
  return rates.map((rate, index) => {
    const numbers = Object.entries(stepScalars(settings, rate, index + 1));
    const scalars = Object.fromEntries(numbers.map(([name, value]) => [name, tf.scalar(value)]));
    ({ state } = step({ state, gradients: toTensors(tf, gradients[index]), scalars }));
    return state;
  });
}

test.each(cases)("AdamW reaches PyTorch's weights, clipping $settings.clipEach", ({ settings, weights }) => {
  expectClose(toWeights(optimise(settings).at(-1).weights), weights, 1e-5);
});

test("the moving average weighs each step's weights geometrically, and the first weights not at all", () => {
  const states = optimise({ averaging: 0.5 });
  const average = states.reduce((sum, { weights }, step) => sum + weights.bias.dataSync()[0] * 2 ** step, 0);
  expect(states.at(-1).average.bias.dataSync()[0]).toBeCloseTo(average / 31, 6);
});

test.each([
  // AdHominem's: max(6e-4 − 4e-4 · t / 30, 2e-4).
  [{ schedule: 'linear', learningRate: 6e-4, finalRate: 2e-4, decayEpochs: 30 }, 15, 4e-4],
  [{ schedule: 'linear', learningRate: 6e-4, finalRate: 2e-4, decayEpochs: 30 }, 34, 2e-4],
  [{ schedule: 'cosine', learningRate: 1 }, 12, 0.75],
  [{ learningRate: 1, warmupEpochs: 2 }, 0.5, 0.25],
  [{ learningRate: 1, warmupEpochs: 2 }, 35, 1],
])('the schedule %o after %d of 36 epochs gives %d', (settings, done, rate) => {
  expect(scheduledRate(optimiserSchema.parse(settings), done, 36)).toBeCloseTo(rate, 10);
});
