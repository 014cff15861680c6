import { mean, range } from '@parlance/core';
import { expect, test } from 'vitest';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';
import { loadEngine } from '../../src/tensorflow/engine.js';
import { dropoutMask } from '../../src/tensorflow/ops/dropout-mask.js';

const engine = await loadEngine({ device: TEST_DEVICE, threads: 1 });
const ints = (values) => engine.tf.tensor(values, undefined, 'int32');
const mask = (shape, { rate = 0.5, seed = 1, first = 0, number = 0, keys } = {}) =>
  dropoutMask(engine, shape, rate, ints([seed, first]), number, keys).arraySync();

test.each([0.1, 0.5])('a mask drops %s of its places, and keeps the mean', (rate) => {
  const values = mask([300, 300], { rate }).flat();
  expect(new Set(values)).toEqual(new Set([0, Math.fround(1 / (1 - rate))]));
  expect(mean(values.map((value) => Number(value === 0)))).toBeCloseTo(rate, 2);
});

test('rows, columns, seeds and mask numbers are as unrelated as tosses of a coin', () => {
  const size = 200;
  const rows = mask([size, size]);
  const columns = range(size).map((column) => rows.map((row) => row[column]));
  const agreement = (one, other) => mean(one.map((value, place) => Number(value === other[place])));
  for (const lines of [rows, columns]) {
    const squares = lines.flatMap((one, at) =>
      lines.slice(0, at).map((other) => (agreement(one, other) - 0.5) ** 2),
    );
    expect(mean(squares) / (0.25 / size)).toBeCloseTo(1, 1);
  }
  for (const change of [{ seed: 2 }, { number: 1 }])
    expect(Math.abs(agreement(rows.flat(), mask([size, size], change).flat()) - 0.5)).toBeLessThan(0.01);
});

test('a document has the same mask in a later chunk with less padding', () => {
  const whole = mask([6, 9, 16]);
  expect(mask([2, 5, 16], { first: 4 })).toEqual(whole.slice(4).map((document) => document.slice(0, 5)));
});

test('with keys, a mask follows the ids and not their places', () => {
  const attention = (ids, first) => {
    const keys = [2, 3].map((axis) => ({ ids: ints(ids), axes: [0, axis] }));
    return mask([ids.length, 40, 3, 3], { keys, first });
  };
  const [one] = attention([[7, -8, 1]], 0);
  const [unrelated, moved] = attention(
    [
      [4, 5, 6],
      [2, 7, -8],
    ],
    10,
  );
  const block = (heads, from) =>
    heads.map((head) => head.slice(from, from + 2).map((row) => row.slice(from, from + 2)));
  expect(block(moved, 1)).toEqual(block(one, 0));
  expect(block(unrelated, 0)).not.toEqual(block(one, 0));
});
