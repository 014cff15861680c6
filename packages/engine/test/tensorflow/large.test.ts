// The ways of computing that only large tensors on a CPU are given.
import { Random, range } from '@parlance/core';
import { compile, createOps, loadEngine } from '@parlance/engine';
import { describe, expect, test } from 'vitest';

const engine = await loadEngine({ device: 'cpu', threads: 1 });
const { tf, binding } = engine;
const ops = createOps(engine);
const random = new Random(1);

const randomTensor = (...shape) =>
  tf.tensor(
    Float32Array.from({ length: tf.util.sizeFromShape(shape) }, () => random.normal()),
    shape,
  );
const relativeError = (got, wanted) =>
  tf.div(tf.max(tf.abs(tf.sub(got, wanted))), tf.max(tf.abs(wanted))).arraySync();

describe('the written-out LSTM', () => {
  const [steps, sequences, rows, features, hidden] = [16, 1600, 900, 120, 50];
  const indices = tf.tensor(
    Int32Array.from({ length: steps * sequences }, () => random.below(rows)),
    [steps, sequences],
  );
  const weights = {
    table: randomTensor(rows, features),
    kernel: tf.mul(randomTensor(features + hidden, 4 * hidden), 0.1),
    bias: randomTensor(4 * hidden),
  };
  const direction = randomTensor(steps, sequences, hidden);
  const differentiated = (lstm, options) => {
    const body = ({ indices, direction, ...named }) => {
      const run = (...given) => lstm(...given, indices);
      const { value, grads } = tf.valueAndGrads(run)(Object.values(named), direction);
      return { value, ...grads };
    };
    return compile(engine, body, options)({ ...weights, indices, direction });
  };
  const opsSeen = (seen) => (nodes) => seen.push(...nodes.map(({ op }) => op));

  // Half as many sequences are too few to be written out.
  const inHalves = (table, kernel, bias, indices) =>
    tf.concat(
      tf.split(indices, 2, 1).map((half) => ops.lstm(table, kernel, bias, half)),
      1,
    );
  const ofHalves = [];
  const wanted = differentiated(inHalves, { onTrace: opsSeen(ofHalves) });
  const expectWanted = (got) => {
    expect(ofHalves).toContain('BlockLSTMV2');
    expect(Object.keys(got)).toHaveLength(4);
    for (const name of Object.keys(wanted)) expect(relativeError(got[name], wanted[name])).toBeLessThan(1e-5);
  };

  test("equals TensorFlow's fused one, op by op", () => {
    expectWanted(differentiated(ops.lstm, { mode: 'eager' }));
  });

  test.each([
    ['a table and indices', ops.lstm],
    ['every input', (table, kernel, bias, indices) => ops.lstm(ops.gather(table, indices), kernel, bias)],
  ])("equals TensorFlow's fused one in fused loops, given %s", (_, lstm) => {
    const seen = [];
    expectWanted(differentiated(lstm, { onTrace: opsSeen(seen) }));
    expect(seen).not.toContain('BlockLSTMV2');
    expect(seen.filter((op) => op.includes('_loop_')).length).toBeGreaterThan(2 * steps);
  });

  test('refuses an index that is outside the table', () => {
    const shifted = (table, kernel, bias, indices) => ops.lstm(table, kernel, bias, ops.add(indices, 1));
    expect(() => differentiated(shifted)).toThrow(`[0, ${rows})`);
  });
});

test('layers share their fused loops, which give the values and gradients of the separate ops', () => {
  const inputs = { x: randomTensor(2048, 256), scale: randomTensor(256), shift: randomTensor(256) };
  const layer = (x, scale, shift) => ops.layerNorm(tf.add(x, ops.gelu(x)), scale, shift, 1e-5);
  const body = (named) => {
    const network = (x, ...weights) => range(4).reduce((values) => layer(values, ...weights), x);
    const { value, grads } = tf.valueAndGrads(network)(Object.values(named), tf.sigmoid(named.x));
    return { value, ...grads };
  };
  const wanted = compile(engine, body, { mode: 'eager' })(inputs);
  let loops;
  const onTrace = (nodes) => (loops = nodes.map(({ op }) => op).filter((op) => op.includes('_loop_')));
  const fused = compile(engine, body, { onTrace });
  const first = fused(inputs);
  expect(loops.length).toBeGreaterThan(new Set(loops).size);

  const before = binding.getNumOfTensors();
  tf.tidy(() => {
    const again = fused(inputs);
    for (const name of Object.keys(wanted)) {
      expect(relativeError(first[name], wanted[name])).toBeLessThan(1e-3);
      expect(relativeError(again[name], first[name])).toBe(0);
    }
  });
  expect(binding.getNumOfTensors()).toBe(before);
  fused.dispose();
});

test('slices, reshapes, transpositions and joins in fused loops give what the separate ops give', () => {
  const [rows, length, heads, size] = [80, 32, 12, 32];
  const inputs = { x: randomTensor(rows * length, 3 * heads * size), bias: randomTensor(3 * heads * size) };
  const direction = randomTensor(rows, heads, length, 2 * size);
  const network = (x, bias) => {
    const [a, b, c] = ops
      .split(ops.add(x, bias), 3, 1)
      .map((part) =>
        ops.transpose(ops.reshape(ops.mul(ops.tanh(part), 2), [length, rows, heads, size]), [1, 2, 0, 3]),
      );
    return ops.concat([ops.mul(ops.sigmoid(ops.mul(a, b)), c), ops.sub(ops.tanh(ops.add(b, c)), a)], 3);
  };
  const body = ({ direction, ...named }) => {
    const { value, grads } = tf.valueAndGrads(network)(Object.values(named), direction);
    return { value, ...grads };
  };
  let called;
  const onTrace = (nodes) => (called = nodes.map(({ op }) => op).filter((op) => op.includes('_loop_')));
  tf.tidy(() => {
    const [wanted, fused] = [{ mode: 'eager' }, { onTrace }].map((options) =>
      compile(engine, body, options)({ ...inputs, direction }),
    );
    for (const name of Object.keys(wanted))
      expect(relativeError(fused[name], wanted[name])).toBeLessThan(1e-5);
  });
  expect(called.length).toBeGreaterThan(0);
});

test.each([
  [24, 56],
  [56, 24],
])('a dense layer from %i to %i features gives the same on many rows as on few', (inputs, outputs) => {
  const given = [randomTensor(1200, inputs), randomTensor(inputs, outputs), randomTensor(outputs)];
  const direction = randomTensor(1200, outputs);
  const inHalves = (x, ...weights) => tf.concat(tf.split(x, 2).map((half) => ops.dense(half, ...weights)));
  const [whole, halves] = [ops.dense, inHalves].map((dense) => tf.grads(dense)(given, direction));
  whole.forEach((gradient, place) => expect(relativeError(gradient, halves[place])).toBeLessThan(1e-5));
});

describe('a look-up in a fused loop', () => {
  const [rows, steps, sequences, width] = [50, 30, 600, 256];
  const indicesWith = (last) => {
    const values = Int32Array.from({ length: steps * sequences }, () => random.below(rows));
    return tf.tensor(values.fill(last, -1), [steps, sequences], 'int32');
  };
  const inputs = {
    table: randomTensor(rows, width),
    mask: randomTensor(sequences, width),
    direction: randomTensor(steps, sequences, width),
    indices: indicesWith(rows - 1),
  };
  const body = ({ table, mask, direction, indices }) =>
    tf.valueAndGrad((table) => tf.mul(ops.gather(table, indices), mask))(table, direction);

  test('gives the value and gradient of the separate ops, and the same bits again', () => {
    const wanted = compile(engine, body, { mode: 'eager' })(inputs);
    let loops;
    const onTrace = (nodes) => (loops = nodes.filter(({ op }) => op.includes('_loop_')));
    const fused = compile(engine, body, { onTrace });
    const before = binding.getNumOfTensors();
    tf.tidy(() => {
      const [first, again] = [fused(inputs), fused(inputs)];
      for (const name of ['value', 'grad']) {
        expect(relativeError(first[name], wanted[name])).toBeLessThan(1e-5);
        expect(relativeError(again[name], first[name])).toBe(0);
      }
    });
    expect(loops).toHaveLength(2);
    expect(binding.getNumOfTensors()).toBe(before);
    fused.dispose();
  });

  test.each([-1, rows])('refuses the index %i, which is outside the table', (index) => {
    const fused = compile(engine, body);
    expect(() => fused({ ...inputs, indices: indicesWith(index) })).toThrow(
      `${index} is not in [0, ${rows})`,
    );
    fused.dispose();
  });

  test('refuses such an index when only the gradient is kept, and the look-up itself never runs', () => {
    const fused = compile(engine, (given) => body(given).grad);
    expect(() => fused({ ...inputs, indices: indicesWith(rows) })).toThrow(`[0, ${rows})`);
    fused.dispose();
  });
});

describe('a large segment sum', () => {
  const [count, rows, width] = [40, 20_000, 256];
  const x = randomTensor(rows, width);
  const body = ({ x, segments }) => ops.segmentSum(x, segments, count);
  const segmentsBelow = (end) =>
    tf.tensor1d(
      range(rows).map(() => random.below(end + 3) - 3),
      'int32',
    );

  test("runs in a loop, and skips negative segments as TensorFlow's op does", () => {
    const inputs = { x, segments: segmentsBelow(count) };
    let loops;
    const onTrace = (nodes) => (loops = nodes.filter(({ op }) => op.includes('_loop_')));
    expect(relativeError(compile(engine, body, { onTrace })(inputs), body(inputs))).toBeLessThan(1e-5);
    expect(loops).toHaveLength(1);
  });

  test('refuses a segment past the last', () => {
    expect(() => compile(engine, body)({ x, segments: segmentsBelow(count + 1) })).toThrow(`[0, ${count})`);
  });
});
