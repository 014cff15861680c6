import { Random } from '@parlance/core';
import { EXECUTION_MODES, compile, createOps, loadEngine } from '@parlance/engine';
import { describe, expect, test } from 'vitest';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';

const engine = await loadEngine({ device: TEST_DEVICE, threads: 1 });
const { tf } = engine;
const ops = createOps(engine);

const ints = (values) => tf.tensor(values, undefined, 'int32');
const positiveDefinite = (a) => tf.add(tf.matMul(a, a, false, true), tf.eye(a.shape[0]));

function randomTensor(shape, random) {
  return tf.tensor(
    Float32Array.from({ length: tf.util.sizeFromShape(shape) }, () => 0.6 * random.normal()),
    shape,
  );
}

// prettier-ignore
const CASES = {
  dense: [[[3, 4], [4, 2], [2]], (x, w, b) => ops.dense(x, w, b)],
  'transposed dense': [[[3, 4], [2, 4], [2]], (x, w, b) => ops.dense(x, w, b, true)],
  'batched product': [[[2, 2, 3, 4], [2, 2, 4, 2]], (a, b) => ops.matMul(a, b)],
  'batched transposed product': [[[2, 3, 4], [2, 2, 4]], (a, b) => ops.matMul(a, b, true)],
  'layer norm': [[[3, 5], [5], [5]], (x, scale, shift) => ops.layerNorm(x, scale, shift, 1e-5)],
  gelu: [[[4, 3]], (x) => ops.gelu(tf.mul(x, 3))],
  lstm: [[[4, 2, 3], [5, 8], [8]], (x, w, b) => ops.lstm(x, w, b)],
  'reversed sequences': [[[4, 2, 2]], (x) => ops.reverseSequences(x, ints([3, 1]))],
  inverse: [[[3, 3]], (a) => ops.inverse(positiveDefinite(a))],
  'log-determinant': [[[3, 3]], (a) => ops.logDeterminant(positiveDefinite(a))],
  'segment sum': [[[4, 2]], (x) => ops.segmentSum(x, ints([2, 0, 2, 1]), 3)],
  gather: [[[4, 2]], (x) => tf.gather(x, ints([[1, 1], [3, 0]]))],
  'gather of columns': [[[2, 4]], (x) => tf.gather(x, ints([1, 1, 3]), 1)],
  'tanh, sigmoid and relu': [[[6]], (x) => tf.stack([tf.tanh(x), tf.sigmoid(x), tf.relu(x)])],
  'sum and mean': [[[2, 3, 4]], (x) => tf.add(tf.sum(x, [0, -1]), tf.add(tf.mean(x, [0, 2]), tf.mean(x)))],
  'maximum with ties': [[[3]], (x) => tf.max(tf.stack([x, x, tf.sub(x, 1)]), 0)],
};

describe.each(EXECUTION_MODES)('gradients equal finite differences: %s', (mode) => {
  test.each(Object.entries(CASES))('%s', (name, [shapes, run]) => {
    tf.tidy(() => {
      const random = new Random(1, name);
      const inputs = shapes.map((shape) => randomTensor(shape, random));
      const direction = randomTensor(run(...inputs).shape, random);
      const loss = (...tensors) => tf.sum(tf.mul(run(...tensors), direction));
      const differentiate = compile(engine, (named) => ({ ...tf.grads(loss)(Object.values(named)) }), {
        mode,
      });
      const gradients = differentiate({ ...inputs });
      differentiate.dispose();

      const step = 4e-3;
      inputs.forEach((input, which) => {
        gradients[which].dataSync().forEach((gradient, index) => {
          const [above, below] = [step, -step].map((change) => {
            const values = input.dataSync().slice();
            values[index] += change;
            return loss(...inputs.with(which, tf.tensor(values, input.shape))).arraySync();
          });
          expect(Math.abs(gradient - (above - below) / (2 * step))).toBeLessThan(2e-3);
        });
      });
    });
  });
});

test('values equal hand-worked ones', () => {
  const matrix = tf.tensor([
    [4, 1],
    [1, 3],
  ]);
  expect(ops.logDeterminant(matrix).arraySync()).toBeCloseTo(Math.log(11), 5);
  expect([...ops.inverse(matrix).dataSync()]).toEqual([3, -1, -1, 4].map((x) => expect.closeTo(x / 11, 6)));
  expect(ops.gelu(tf.scalar(1)).arraySync()).toBeCloseTo(0.841345, 5);
  expect(ops.layerNorm(tf.tensor([[1, 5]]), tf.tensor([2, 2]), tf.tensor([1, 1]), 0).arraySync()).toEqual([
    [expect.closeTo(-1, 5), expect.closeTo(3, 5)],
  ]);
});

test('scaleGradient changes the gradient and not the value', () => {
  const { value, grad } = tf.valueAndGrad((x) => tf.square(ops.scaleGradient(engine.tf.clone(x), -0.5)))(
    tf.scalar(3),
  );
  expect([value.arraySync(), grad.arraySync()]).toEqual([9, -3]);
});

test('bfloat16 products are close to float32 ones, and not the same', () => {
  const random = new Random(2);
  const [a, b] = [randomTensor([8, 16], random), randomTensor([16, 8], random)];
  const error = tf
    .max(tf.abs(tf.sub(createOps(engine, 'bfloat16').matMul(a, b), tf.matMul(a, b))))
    .arraySync();
  expect(error).toBeGreaterThan(1e-4);
  expect(error).toBeLessThan(0.08);
});
