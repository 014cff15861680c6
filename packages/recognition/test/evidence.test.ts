import { Random, range, sum } from '@parlance/core';
import { expect, test } from 'vitest';
import { largest, leadingAxes } from '../src/evidence/maths.js';
import { LINK_POOLING, joinRatio, poolOf, poolRatio } from '../src/evidence/pooling.js';
import { consensus } from '../src/link/consensus.js';
import { constraintsOf } from '../src/link/constraints.js';
import { samplePartitions } from '../src/link/sampler.js';

test.each([0.1, 1, 4])('pooled pair ratios give the Gaussian likelihood ratio, with b = %d', (between) => {
  const random = new Random(1);
  const axes = 6;
  const points = range(7).map(() => range(axes).map(() => 1.5 * random.normal()));
  // The density of one person's voices, by integrating over the style on a grid.
  const logDensity = (group) =>
    sum(
      range(axes).map((axis) => {
        const styles = range(1601).map((step) => (step - 800) / 50);
        const joint = (style) =>
          Math.exp(-(style ** 2) / 2 / between - sum(group.map((point) => (point[axis] - style) ** 2)) / 2);
        return Math.log(sum(styles.map(joint)) / 50 / Math.sqrt(2 * Math.PI * between));
      }),
    );
  const ratio = (left, right) => logDensity([...left, ...right]) - logDensity(left) - logDensity(right);
  const pair = (left, right) => ratio([left], [right]);
  const information = (axes / 2) * Math.log((1 + between) ** 2 / (1 + 2 * between));
  const [left, right] = [points.slice(0, 3), points.slice(3)];
  const across = sum(left.flatMap((one) => right.map((other) => pair(one, other))));
  const pooling = { ...LINK_POOLING, between, slopeOfInformation: 1 };
  const measures = { evidence: pair, information: () => information };
  expect(joinRatio(poolOf(left, measures), poolOf(right, measures), across, pooling)).toBeCloseTo(
    ratio(left, right),
    6,
  );
});

test('the leading axes are eigenvectors, and the largest values are those of a sort', () => {
  const matrix = [
    [0, 3, 0],
    [3, 0, 0],
    [0, 0, 1],
  ].map((row) => Float32Array.from(row));
  expect(leadingAxes(matrix, 2, 3).map(({ value }) => value)).toEqual([
    expect.closeTo(3, 4),
    expect.closeTo(1, 4),
  ]);
  const random = new Random(2);
  const values = Float32Array.from(range(200), () => random.normal());
  const order = range(200).sort((one, other) => values[other] - values[one]);
  for (const count of [1, 7, 300]) expect(largest(values, count)).toEqual(order.slice(0, count));
});

test('the sampler joins voices as often as the posterior does, summed over every partition', async () => {
  const table = [[], [2.5], [1, 1.5], [-1, 0.5, 2], [0.5, -2, 0, 3]];
  const evidence = (one, other) => table[Math.max(one, other)][Math.min(one, other)];
  const information = (voice) => voice;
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
      Math.exp(poolRatio(poolOf(group, { evidence, information }), LINK_POOLING));
    return groups.reduce((product, group) => product * ofGroup(group), sum(prior));
  };
  const weights = partitions.map(weightOf);

  const constraints = constraintsOf(
    [undefined, 'may', 'may', undefined, undefined],
    Array(5).fill(undefined),
    voices,
  );
  const pairs = {
    evidence,
    information,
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

test('the consensus keeps the sure voices together and leaves a doubtful one alone', () => {
  const samples = range(10).map((index) => Int32Array.of(0, 0, index < 8 ? 0 : 2, index >= 6 ? 0 : 3));
  const constraints = constraintsOf([], Array(4).fill(undefined), range(4));
  expect(consensus(samples, constraints, 0.5)).toEqual({
    groups: [[3], [0, 1, 2]],
    probabilities: [1, 1, 0.8, 0.6],
  });
});
