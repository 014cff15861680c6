import { Random, range, sum } from '@parlance/core';
import { describe, expect, test } from 'vitest';
import { meanWeights, readCentre } from '../src/phrases/centre.js';
import { weighRuns } from '../src/phrases/network.js';
import { cosineOf, forEachRun, keptId, pack, unpack } from '../src/phrases/packing.js';
import { findRuns, wordingOf } from '../src/phrases/runs.js';
import { INPUTS, USAGE, readUsage, runDescriber, storeUsage } from '../src/phrases/usage.js';

const counts = (text) => Object.fromEntries(text.runs.map((run) => [wordingOf(text, run), run.count]));

test('the runs of a worked example, in any layout', () => {
  const text = findRuns(['you know you know']);
  expect(counts(text)).toEqual({
    you: 2,
    know: 2,
    'you know': 2,
    'know you': 1,
    'you know you': 1,
    'know you know': 1,
  });
  expect(findRuns(['You', 'know, you', 'know.'])).toEqual(text);
});

test("a run is described by its own usage, its rarest word's and its words' mean", () => {
  const text = findRuns(['common rare common']);
  const [common, pair, , rare] = text.runs;
  const usage = Float32Array.of(...[-2, 0, 0, 0, 0], ...[1, 0, 0.5, 0, 0], ...[-1, 0, 1.5, 0, 0]);
  const stored = { kind: 'phrases', weights: storeUsage({ ids: [common.id, rare.id], usage }) };
  const inputs = runDescriber(readUsage(stored))(text);
  const start = text.runs.indexOf(pair) * INPUTS.length;
  expect(usage).toHaveLength(3 * USAGE.length);
  expect(Object.fromEntries(INPUTS.map((name, at) => [name, inputs[start + at]]))).toMatchObject({
    ...{ frequency: -2, known: 0, 'rarest.frequency': -1, 'rarest.speakerLift': 1.5 },
    ...{ 'words.frequency': 0, 'words.speakerLift': 1, uses: 0, oneWord: 0, twoWords: 1 },
  });
});

test('the network on a hand-worked case', () => {
  const row = (first) => range(INPUTS.length).map((input) => (input === 0 ? first : 0));
  const network = {
    inner: Float32Array.of(...row(1), ...row(0), ...row(0.75)),
    outer: Float32Array.of(0, 2),
  };
  const { habit, subject } = weighRuns(network, Float32Array.of(...row(0), ...row(1)));
  // The hidden unit gives 0.75 / 1.25.
  expect(habit[1] / habit[0]).toBeCloseTo(Math.E, 6);
  expect(subject[1] / subject[0]).toBeCloseTo(Math.exp(2 * 0.6), 6);
  expect(Math.hypot(...habit)).toBeCloseTo(1, 9);
});

describe('packing', () => {
  const packed = (weights, places) => {
    const vector = new Float32Array(places);
    pack(
      [...weights.keys()].map((id) => ({ id })),
      Float64Array.from(weights.values()),
      vector,
    );
    return vector;
  };

  test.each(range(5))('keeps the cosine of two random texts, seed %i', (seed) => {
    const random = new Random(seed);
    const ids = range(600).map(() => random.below(2 ** 30));
    const texts = range(2).map(
      () =>
        new Map(
          random
            .shuffled(ids)
            .slice(0, 300)
            .map((id) => [id, Math.exp(0.7 * random.normal())]),
        ),
    );
    const product = (one, other) => sum([...one].map(([id, weight]) => weight * (other.get(id) ?? 0)));
    const exact = product(...texts) / Math.sqrt(product(texts[0], texts[0]) * product(texts[1], texts[1]));
    const vectors = texts.map((text) => packed(text, 512));
    expect(Math.abs(cosineOf(...vectors.map(unpack)) - exact)).toBeLessThan(0.01);
    // A vector survives JSON, as from the service, and adds nothing to a distance.
    expect(Float32Array.from(JSON.parse(JSON.stringify([...vectors[0]])))).toEqual(vectors[0]);
    expect(vectors[0].every((value) => value === 0 || (value >= 2 ** -126 && value < 1e-18))).toBe(true);
  });

  test('keeps the heaviest runs of a text that has too many', () => {
    const weights = new Map(range(10).map((index) => [index << 20, 1.3 ** index]));
    const kept = [];
    const set = unpack(packed(weights, 3));
    cosineOf(set, set, (id) => kept.push(id));
    expect(kept).toEqual([7, 8, 9].map((index) => keptId({ id: index << 20 })));
  });

  test('keeps the runs of most worth, at their own weights', () => {
    const [runs, vector] = [range(3).map((index) => ({ id: index << 20 })), new Float32Array(2)];
    pack(runs, Float64Array.of(4, 2, 1), vector, Float64Array.of(1, 0.1, 2));
    const kept = new Map();
    forEachRun(unpack(vector), (id, weight) => kept.set(id, weight * Math.sqrt(17)));
    expect([...kept]).toEqual([
      [keptId(runs[0]), expect.closeTo(4, 6)],
      [keptId(runs[2]), expect.closeTo(1, 6)],
    ]);
  });

  test('centring gives the product of the differences from the mean text', () => {
    const ids = range(3).map((index) => index << 20);
    const texts = [
      [1, 2, 2],
      [2, 1, 2],
      [2, 2, 1],
    ];
    const sets = texts.map((weights) => unpack(packed(new Map(ids.map((id, at) => [id, weights[at]])), 3)));
    const weights = {
      ...storeUsage({ ids, usage: new Float32Array(4 * USAGE.length) }),
      means: { shape: [3], values: meanWeights(ids, sets) },
    };
    const stockOf = readCentre({ kind: 'phrases', weights });
    // Each text has length 3 and the mean is 5/3 throughout, so the first two differ from it by (−2, 1, 1) and (1, −2, 1) ninths.
    expect(cosineOf(sets[0], sets[1]) - stockOf(sets[0]) - stockOf(sets[1])).toBeCloseTo(-3 / 81, 6);
  });

  test('an empty text shares nothing', () => {
    expect(cosineOf(unpack(packed(new Map(), 4)), unpack(packed(new Map([[0, 1]]), 4)))).toBe(0);
  });
});
