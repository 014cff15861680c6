import { Random, range, sum } from '@parlance/core';
import { expect, test } from 'vitest';
import { largest } from '../src/evidence/maths.js';
import { Pooling } from '../src/evidence/pooling.js';
import { consensus } from '../src/link/consensus.js';
import { constraintsOf } from '../src/link/constraints.js';
import { samplePartitions } from '../src/link/sampler.js';
import { shortfallOn } from '../src/link/shortfall.js';

const AXES = 6;
/** The log density of one person's voices, less terms of single voices, by integrating over the style on a grid. */
const logDensity = (voices, variances) =>
  sum(
    variances.map((between, axis) => {
      const styles = range(1601).map((step) => (step - 800) / 50);
      const misfit = (style) =>
        sum(voices.map(({ point, precision }) => precision * (point[axis] - style) ** 2));
      const joint = (style) => Math.exp(-(style ** 2) / 2 / between - misfit(style) / 2);
      return Math.log(sum(styles.map(joint)) / 50 / Math.sqrt(2 * Math.PI * between));
    }),
  );
const gaussianRatio = (left, right, variances) =>
  logDensity([...left, ...right], variances) - logDensity(left, variances) - logDensity(right, variances);

test('pooling in a style space gives the Gaussian likelihood ratio', () => {
  const random = new Random(1);
  const variances = range(AXES).map((axis) => 4 / 2 ** axis);
  const voices = range(7).map(() => ({
    point: Float64Array.from(variances, () => 1.5 * random.normal()),
    precision: 0.5 + random.uniform(),
  }));
  const pooling = new Pooling(
    [{ weight: 1, between: Float64Array.from(variances) }],
    1,
    ({ point, precision }) => [{ pull: point.map((value) => precision * value), precision }],
    () => 0,
  );
  const [left, right] = [voices.slice(0, 3), voices.slice(3)];
  expect(pooling.join(pooling.pool(left), pooling.pool(right))).toBeCloseTo(
    gaussianRatio(left, right, variances),
    6,
  );
});

test('a pool that gains and loses a member is the one that pooling afresh gives', () => {
  const random = new Random(4);
  const styles = range(5).map(() => [
    { pull: Float64Array.of(random.normal(), random.normal()), precision: 1 + random.uniform() },
  ]);
  const space = { weight: 0.7, between: Float64Array.of(2, 0.3) };
  const pooling = new Pooling(
    [space],
    0.4,
    (voice) => styles[voice],
    (one, other) => one * other - 2,
  );
  const changed = pooling.changed(pooling.changed(pooling.pool([0, 1, 2]), 3, 1), 1, -1);
  const [found, wanted] = [changed, pooling.pool([0, 2, 3])].map((pool) =>
    pooling.join(pooling.pool([4]), pool),
  );
  expect(found).toBeCloseTo(wanted, 10);
});

test.each([0.1, 1, 4])(
  'pooled pair ratios follow the Gaussian ratio up to a constant, with b = %d',
  (between) => {
    const variances = Array(AXES).fill(between);
    const pooling = new Pooling(
      [],
      between,
      () => [],
      (one, other) => gaussianRatio([one], [other], variances),
    );
    const [first, second] = [1, 2].map((seed) => {
      const random = new Random(seed);
      const voices = range(5).map(() => ({
        point: variances.map(() => 1.5 * random.normal()),
        precision: 1,
      }));
      const [left, right] = [voices.slice(0, 2), voices.slice(2)];
      return pooling.join(pooling.pool(left), pooling.pool(right)) - gaussianRatio(left, right, variances);
    });
    expect(first).toBeCloseTo(second, 6);
  },
);

test('the largest values are those of a sort', () => {
  const random = new Random(2);
  const values = Float32Array.from(range(200), () => random.normal());
  const order = range(200).sort((one, other) => values[other] - values[one]);
  for (const count of [1, 7, 300]) expect(largest(values, count)).toEqual(order.slice(0, count));
});

test('the sampler joins voices as often as the posterior does, summed over every partition', async () => {
  const table = [[], [2.5], [1, 1.5], [-1, 0.5, 2], [0.5, -2, 0, 3]];
  const evidence = (one, other) => table[Math.max(one, other)][Math.min(one, other)];
  const pooling = new Pooling([], 0.4, () => [], evidence);
  const voices = range(5);
  const partitions = voices.reduce(
    (smaller, voice) =>
      smaller.flatMap((groups) => [
        [...groups, [voice]],
        ...groups.map((group, at) => groups.with(at, [...group, voice])),
      ]),
    [[]],
  );
  const together = (groups, one, other) =>
    groups.some((group) => group.includes(one) && group.includes(other));
  const weightOf = (groups) => {
    if (together(groups, 1, 2)) return 0;
    const prior = range(81).map((step) => {
      const alpha = 5.25 * Math.exp((1.5 * (step - 40)) / 8);
      const seatings = voices.reduce((product, before) => product * (alpha + before), 1);
      return (Math.exp(-(((step - 40) / 8) ** 2) / 2) * alpha ** groups.length) / seatings;
    });
    const ofGroup = (group) =>
      [1, 1, 2, 6, 24][group.length - 1] *
      Math.exp(
        (1.8 / (1 + 0.4 * group.length)) *
          sum(group.flatMap((one, at) => group.slice(0, at).map((other) => evidence(one, other)))),
      );
    return groups.reduce((product, group) => product * ofGroup(group), sum(prior));
  };
  const weights = partitions.map(weightOf);

  const constraints = constraintsOf(
    [undefined, 'may', 'may', undefined, undefined],
    Array(5).fill(undefined),
    voices,
  );
  const pairs = {
    pooling,
    neighbours: voices.map((voice) => voices.filter((other) => other !== voice)),
  };
  const samples = [];
  for (const seed of range(25)) samples.push(...(await samplePartitions(pairs, constraints, { seed })));
  expect(partitions).toHaveLength(52);
  for (const one of voices) {
    for (const other of range(one)) {
      const exact = sum(weights.filter((_, index) => together(partitions[index], one, other))) / sum(weights);
      const sampled = samples.filter((sample) => sample[one] === sample[other]).length / samples.length;
      expect(Math.abs(sampled - exact)).toBeLessThan(exact === 0 ? 1e-9 : 0.05);
    }
  }
});

test('only ratios that were assumed, and that prove too low on strangers, are raised', () => {
  const random = new Random(3);
  // Between strangers, true log ratios with a variance of 4 have a mean of -2.
  const pairs = range(4000).map(() => [{ prepared: 2 * random.normal() - 2 }, {}]);
  const shortfall = (lowered, assumed) =>
    shortfallOn(
      {
        stored: { calibration: { assumed } },
        scorer: { compare: (left) => left },
        calibrated: (score) => ({ llr: score - lowered }),
      },
      pairs,
    );
  expect([shortfall(0, true), shortfall(3, undefined)]).toEqual([0, 0]);
  expect(shortfall(3, true)).toBeGreaterThan(2);
  expect(shortfall(3, true)).toBeLessThan(3.2);
});

test('the consensus keeps the sure voices together and leaves a doubtful one alone', () => {
  const samples = range(10).map((index) => Int32Array.of(0, 0, index < 8 ? 0 : 2, index >= 6 ? 0 : 3));
  const constraints = constraintsOf([], Array(4).fill(undefined), range(4));
  expect(consensus(samples, constraints, 0.5)).toEqual({
    groups: [[3], [0, 1, 2]],
    probabilities: [1, 1, 0.8, 0.6],
  });
});
