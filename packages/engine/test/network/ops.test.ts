// One suite for every network op: both backends against NumPy-style values worked out in plain JavaScript or by hand.
import { Random, range } from '@parlance/core';
import { createOps, loadEngine } from '@parlance/engine';
import { openSession, toOnnx } from '@parlance/engine/network';
import { describe, expect, test } from 'vitest';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';

const RUNTIME = { device: TEST_DEVICE, threads: 1 };

function array(nested, Type = Float32Array) {
  const shape = [];
  for (let level = nested; Array.isArray(level); level = level[0]) shape.push(level.length);
  return { shape, values: Type.from([nested].flat(Infinity)) };
}
const ints = (nested) => array(nested, Int32Array);
const each = (change) => X.map((row) => row.map(change));
const sigmoid = (x) => 1 / (1 + Math.exp(-x));

// prettier-ignore
const X = [[1, -2, 3], [4, 0.5, -6]];
const x = array(X);

/** Two steps of an LSTM with one unit and one input, from its equations. */
const [KERNEL, BIAS] = [[0.5, -0.4, 0.3, 0.2, 0.1, 0.6, -0.7, 0.8], [0.1, 0.2, 0.3, 0.4]]; // prettier-ignore
function lstmStates(steps) {
  let [cell, state] = [0, 0];
  return steps.map((input) => {
    const [i, f, c, o] = range(4).map((gate) => input * KERNEL[gate] + state * KERNEL[4 + gate] + BIAS[gate]);
    cell = sigmoid(f) * cell + sigmoid(i) * Math.tanh(c);
    return (state = sigmoid(o) * Math.tanh(cell));
  });
}

/** For each op: its cases, as inputs (whose first axis is dynamic), weights, the function and the result. */
// prettier-ignore
const CASES = {
  add: [[{ x }, { b: array([10, 20, 30]) }, (ops, { x, b }) => ops.add(x, b), [[11, 18, 33], [14, 20.5, 24]]],
    [{ i: ints([0, 1]) }, { x }, (ops, { i, x }) => ops.gather(ops.transpose(x, [1, 0]), ops.add(i, 1)), [[-2, 0.5], [3, -6]]]],
  sub: [[{ x }, {}, (ops, { x }) => ops.sub(1, x), each((v) => 1 - v)]],
  mul: [[{ x, c: array([[2], [-1]]) }, {}, (ops, { x, c }) => ops.mul(x, c), [[2, -4, 6], [-4, -0.5, 6]]],
    [{ i: ints([1, 3]) }, {}, (ops, { i }) => ops.mul(i, 0.5), [0.5, 1.5]]],
  div: [[{ x }, {}, (ops, { x }) => ops.div(x, 4), each((v) => v / 4)],
    [{ i: ints([1, 3]), j: ints([2, 2]) }, {}, (ops, { i, j }) => ops.div(i, j), [0.5, 1.5]]],
  maximum: [[{ x }, {}, (ops, { x }) => ops.maximum(x, 1), each((v) => Math.max(v, 1))]],
  minimum: [[{ x }, {}, (ops, { x }) => ops.minimum(x, 1), each((v) => Math.min(v, 1))]],
  equal: [[{ i: ints([1, 2, 1]) }, {}, (ops, { i }) => ops.equal(ops.expandDims(i, 1), i), [[1, 0, 1], [0, 1, 0], [1, 0, 1]]]],
  less: [[{ x }, {}, (ops, { x }) => ops.less(x, 1), each((v) => Number(v < 1))]],
  toFloat: [[{ i: ints([3, -1]) }, {}, (ops, { i }) => ops.toFloat(i), [3, -1]]],
  relu: [[{ x }, {}, (ops, { x }) => ops.relu(x), each((v) => Math.max(v, 0))]],
  gelu: [[{ x: array([1, -2, 0]) }, {}, (ops, { x }) => ops.gelu(x), [0.8413447, -0.0455003, 0]]],
  tanh: [[{ x }, {}, (ops, { x }) => ops.tanh(x), each(Math.tanh)]],
  sigmoid: [[{ x }, {}, (ops, { x }) => ops.sigmoid(x), each(sigmoid)]],
  sqrt: [[{ x: array([4, 2]) }, {}, (ops, { x }) => ops.sqrt(x), [2, Math.SQRT2]]],
  exp: [[{ x: array([0, 1]) }, {}, (ops, { x }) => ops.exp(x), [1, Math.E]]],
  log: [[{ x: array([1, 2]) }, {}, (ops, { x }) => ops.log(x), [0, Math.LN2]]],
  softmax: [[{ x: array([[[0, Math.log(3)]], [[5, 5]]]) }, {}, (ops, { x }) => ops.softmax(x), [[[0.25, 0.75]], [[0.5, 0.5]]]]],
  sum: [[{ x }, {}, (ops, { x }) => ops.sum(x, 0), [5, -1.5, -3]], [{ x }, {}, (ops, { x }) => ops.sum(x, -1, true), [[2], [-1.5]]]],
  mean: [[{ x }, {}, (ops, { x }) => ops.mean(x, 0, true), [[2.5, -0.75, -1.5]]]],
  max: [[{ x }, {}, (ops, { x }) => ops.max(x, -1), [3, 4]]],
  segmentSum: [[{ x: array([[1, 2], [3, 4], [5, 6]]), s: ints([2, 0, 2]) }, {}, (ops, { x, s }) => ops.segmentSum(x, s, x.shape[0]), [[3, 4], [0, 0], [6, 8]]]],
  reshape: [[{ x }, {}, (ops, { x }) => ops.reshape(x, [-1]), X.flat()],
    [{ x, i: ints([0, 0, 0]) }, {}, (ops, { x, i }) => ops.reshape(x, [i.shape[0], x.shape[0]]), [[1, -2], [3, 4], [0.5, -6]]]],
  transpose: [[{ x: array([[[1, 2], [3, 4], [5, 6]]]) }, {}, (ops, { x }) => ops.transpose(x, [2, 0, 1]), [[[1, 3, 5]], [[2, 4, 6]]]]],
  expandDims: [[{ x: array([1, 2]) }, {}, (ops, { x }) => ops.expandDims(x, -1), [[1], [2]]]],
  concat: [[{ x }, {}, (ops, { x }) => ops.concat([x, x], 0), [...X, ...X]], [{ x }, {}, (ops, { x }) => ops.concat([x, x], -1), X.map((row) => [...row, ...row])]],
  split: [[{ x }, {}, (ops, { x }) => ops.split(x, 2, 0)[1], [X[1]]], [{ x }, {}, (ops, { x }) => ops.split(x, [1, 2], -1)[1], X.map((row) => row.slice(1))]],
  gather: [[{ i: ints([[1, 1, 0]]) }, { x }, (ops, { x, i }) => ops.gather(x, i), [[X[1], X[1], X[0]]]]],
  range: [[{ x }, {}, (ops, { x }) => ops.toFloat(ops.concat([ops.range(x.shape[0]), ops.range(3)], 0)), [0, 1, 0, 1, 2]]],
  constant: [[{ i: ints([1, 0]) }, {}, (ops, { i }) => ops.gather(ops.constant(array([7, 8])), i), [8, 7]]],
  dense: [[{ x }, { k: array([[1, 0], [2, 1], [0, -1]]), b: array([10, 20]) }, (ops, { x, k, b }) => ops.dense(x, k, b), [[7, 15], [15, 26.5]]],
    [{ x: array([X]) }, { k: array([[1, 2, 0]]), b: array([10]) }, (ops, { x, k, b }) => ops.dense(x, k, b, true), [[[7], [15]]]]],
  matMul: [[{ x: array([X]) }, {}, (ops, { x }) => ops.matMul(x, x, true), [[[14, -15], [-15, 52.25]]]],
    [{ x: array([X]) }, { k: array([[1], [2], [0]]) }, (ops, { x, k }) => ops.matMul(x, k), [[[-3], [5]]]]],
  conv1d: [[{ x: array([[[1, 1], [2, 0], [3, 0]]]) }, { k: array([[[1], [100]], [[10], [0]]]), b: array([0.5]) }, (ops, { x, k, b }) => ops.conv1d(x, k, b), [[[121.5], [32.5], [3.5]]]],
    [{ x: array([[[1], [2]]]) }, { k: array([[[1, 0]], [[10, 1]]]), b: array([0, 0]) }, (ops, { x, k, b }) => ops.conv1d(x, k, b, [1, 1]), [[[10, 1], [21, 2], [2, 0]]]]],
  layerNorm: [[{ x: array([[[1, 5], [8, 2]]]) }, { s: array([2, 3]), b: array([1, 0]) }, (ops, { x, s, b }) => ops.layerNorm(x, s, b, 1e-9), [[[-1, 3], [3, -3]]]]],
  lstm: [[{ x: array([[[1], [-1]], [[2], [0.5]]]) }, { k: array([KERNEL.slice(0, 4), KERNEL.slice(4)]), b: array(BIAS) }, (ops, { x, k, b }) => ops.lstm(x, k, b),
    range(2).map((step) => [[lstmStates([1, 2])[step]], [lstmStates([-1, 0.5])[step]]])],
    [{ x: array([[2], [1]]), i: ints([[1, 0], [0, 0]]) }, { k: array([KERNEL.slice(0, 4), KERNEL.slice(4)]), b: array(BIAS) }, (ops, { x, i, k, b }) => ops.lstm(x, k, b, i),
      range(2).map((step) => [[lstmStates([1, 2])[step]], [lstmStates([2, 2])[step]]])]],
  reverseSequences: [[{ x: array([[[1], [4]], [[2], [5]], [[3], [6]]]), n: ints([3, 2]) }, {}, (ops, { x, n }) => ops.reverseSequences(x, n), [[[3], [5]], [[2], [4]], [[1], [6]]]]],
};

function computationOf(inputs, run, rank) {
  const portOf = ([name, { shape, values }]) => [
    name,
    { type: values instanceof Int32Array ? 'int32' : 'float32', shape: shape.with(0, `rows of ${name}`) },
  ];
  return {
    name: 'case',
    inputs: Object.fromEntries(Object.entries(inputs).map(portOf)),
    outputs: { y: { shape: range(rank).map((axis) => `axis ${axis}`) } },
    forward: ({ ops, inputs, weights }) => ({ y: run(ops, { ...inputs, ...weights }) }),
  };
}

describe.each(['tensorflow', 'onnx'])('on %s', (runtime) => {
  test.each(Object.entries(CASES))('%s', async (_, cases) => {
    for (const [inputs, weights, run, result] of cases) {
      const wanted = array(result);
      const session = await openSession(computationOf(inputs, run, wanted.shape.length), weights, {
        ...RUNTIME,
        runtime,
      });
      const { y } = await session.run(inputs, ['y']);
      await session.dispose();
      expect(y.shape).toEqual(wanted.shape);
      expect([...y.values]).toEqual([...wanted.values].map((value) => expect.closeTo(value, 5)));
    }
  });

  test('a session can be disposed of twice, and then says so', async () => {
    const session = await openSession(computationOf({ x }, CASES.relu[0][2], 2), {}, { ...RUNTIME, runtime });
    await session.dispose();
    await session.dispose();
    await expect(session.run({ x }, ['y'])).rejects.toThrow(/disposed/);
  });
});

test('the suite has a case for every op, and TensorFlow has them all', async () => {
  let names;
  toOnnx(
    computationOf({ x }, (ops, { x }) => ((names = Object.keys(ops)), x), 2),
    {},
  );
  expect(Object.keys(CASES).sort()).toEqual(names.filter((name) => name !== 'adopt').sort());
  expect(Object.keys(createOps(await loadEngine(RUNTIME)))).toEqual(
    expect.arrayContaining(Object.keys(CASES)),
  );
});

test('one ONNX graph takes any batch and length, and agrees with TensorFlow, which leaks nothing', async () => {
  const random = new Random(1);
  const draw = (...shape) => ({
    shape,
    values: Float32Array.from(range(shape.reduce((a, b) => a * b)), () => random.normal()),
  });
  const weights = { k: draw(4, 3, 4), b: draw(4), lstm: draw(6, 8), gates: draw(8) };
  const computation = {
    name: 'sizes',
    inputs: { x: { type: 'float32', shape: ['batch', 'length', 3] } },
    outputs: { y: { shape: ['batch', 2] } },
    forward({ ops, inputs: { x }, weights }) {
      const convolved = ops.conv1d(x, weights.k, weights.b, [3, 2]);
      const [batch, steps] = convolved.shape;
      const flat = ops.tanh(ops.reshape(convolved, [-1, 4]));
      const states = ops.lstm(
        ops.transpose(ops.reshape(flat, [batch, steps, -1]), [1, 0, 2]),
        weights.lstm,
        weights.gates,
      );
      return { y: ops.mean(ops.mul(states, ops.reshape(ops.range(steps), [-1, 1, 1])), 0) };
    },
  };
  const { binding } = await loadEngine(RUNTIME);
  const before = binding.getNumOfTensors();
  const sessions = [
    await openSession(computation, weights, RUNTIME),
    await openSession(computation, weights, { ...RUNTIME, runtime: 'tensorflow' }),
  ];
  for (const x of [draw(1, 1, 3), draw(5, 2, 3), draw(2, 9, 3)]) {
    const [one, other] = await Promise.all(sessions.map((session) => session.run({ x }, ['y'])));
    expect([...one.y.values]).toEqual([...other.y.values].map((value) => expect.closeTo(value, 4)));
  }
  await Promise.all(sessions.map((session) => session.dispose()));
  expect(binding.getNumOfTensors()).toBe(before);
});

test.each([
  [/\[rows of x, 3\] and \[2\] do not broadcast/, (ops, { x }) => ops.add(x, ops.constant(array([1, 2])))],
  [/cannot be multiplied by \[2, 3\]/, (ops, { x }) => ops.matMul(x, ops.constant(array(X)))],
  [/no axis 2/, (ops, { x }) => ops.sum(x, 2)],
  [/"y" has the shape \[rows of x\]/, (ops, { x }) => ops.sum(x, 1)],
])('a slip in a shape is named while the graph is written: %s', (message, run) => {
  expect(() => toOnnx(computationOf({ x }, run, 2), {})).toThrow(message);
});
