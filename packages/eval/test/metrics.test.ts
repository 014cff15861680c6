import { readFileSync } from 'node:fs';
import { sigmoid } from '@parlance/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  auc,
  calibrationError,
  cllr,
  detCurve,
  eer,
  minCllr,
  minDcf,
  pairedTTest,
  placingOf,
  reliabilityCurve,
  retrievalMeasures,
  rocCurve,
  tippettCurve,
  wilcoxonTest,
} from '../src/index.js';
import { nearestPointEerOf } from '../src/metrics/discrimination.js';
import { rank } from '../src/metrics/ranking.js';
import { intervalOf } from '../src/statistics/bootstrap.js';
import { simulatedTrials } from './simulation.js';

const reference = JSON.parse(readFileSync(new URL('fixtures/metrics.json', import.meta.url), 'utf8'));

describe('against scikit-learn and SciPy', () => {
  test.each(reference.scores)('measures, case %#', ({ llrs, same, ...expected }) => {
    expect(auc(llrs, same)).toBeCloseTo(expected.auc, 12);
    expect(eer(llrs, same)).toBeCloseTo(expected.eer, 9);
    expect(nearestPointEerOf(rank(llrs, same))).toBeCloseTo(expected.nearestEer, 12);
    expect(minDcf(llrs, same, 0.05)).toBeCloseTo(expected.minDcf, 12);
    expect(cllr(llrs, same)).toBeCloseTo(expected.cllr, 12);
    expect(minCllr(llrs, same)).toBeCloseTo(expected.minCllr, 12);
    const bins = reliabilityCurve(llrs.map(sigmoid), same);
    expect(bins.map(({ observed }) => observed)).toEqual(
      expected.observed.map((value) => expect.closeTo(value, 12)),
    );
    expect(bins.map(({ predicted }) => predicted)).toEqual(
      expected.predicted.map((value) => expect.closeTo(value, 12)),
    );
  });

  test.each(reference.tests)('paired tests, case %#', ({ differences, ...expected }) => {
    for (const [result, [statistic, pValue]] of [
      [pairedTTest(differences), expected.tTest],
      [wilcoxonTest(differences), expected.wilcoxon],
    ]) {
      expect(result.statistic).toBeCloseTo(statistic, 10);
      expect(result.pValue / pValue).toBeCloseTo(1, 5);
    }
    const { low, high, standardError } = intervalOf(differences, 0.95)!;
    expect([low, high, standardError]).toEqual(
      [...expected.percentiles, expected.deviation].map((value) => expect.closeTo(value, 10)),
    );
  });
});

describe('properties', () => {
  const trials = fc
    .array(fc.tuple(fc.integer({ min: -6, max: 6 }), fc.boolean()), { maxLength: 40 })
    .map((rows) => [[0, true], [1, false], ...rows] as [number, boolean][])
    .map((rows) => ({ scores: rows.map(([score]) => score), same: rows.map(([, same]) => same) }));
  const holds = (check: (sample: { scores: number[]; same: boolean[] }) => void) =>
    fc.assert(fc.property(trials, check), { seed: 1 });

  test('AUC counts the ordered pairs', () =>
    holds(({ scores, same }) => {
      const wins = scores
        .filter((_, trial) => same[trial])
        .flatMap((positive) =>
          scores
            .filter((_, trial) => !same[trial])
            .map((negative) => (Math.sign(positive - negative) + 1) / 2),
        );
      expect(auc(scores, same)).toBeCloseTo(wins.reduce((a, b) => a + b) / wins.length, 12);
    }));

  test('negating the scores mirrors AUC and EER', () =>
    holds(({ scores, same }) => {
      const negated = scores.map((score) => -score);
      expect(auc(negated, same)).toBeCloseTo(1 - auc(scores, same), 12);
      expect(eer(negated, same)).toBeCloseTo(1 - eer(scores, same), 12);
    }));

  test('minimum Cllr is at most Cllr and 1, and ignores the scale', () =>
    holds(({ scores, same }) => {
      expect(minCllr(scores, same)).toBeLessThanOrEqual(Math.min(1, cllr(scores, same)) + 1e-12);
      expect(minCllr(scores.map(Math.exp), same)).toBe(minCllr(scores, same));
    }));
});

test('a constant score is at chance, and a perfect one has no errors', () => {
  const same = [1, 0, 1, 0];
  const all = (scores: number[]) => [
    auc(scores, same),
    eer(scores, same),
    minCllr(scores, same),
    minDcf(scores, same, 0.05),
  ];
  expect(all([0, -0, 0, 0])).toEqual([0.5, 0.5, 1, 1]);
  expect(all([Infinity, -Infinity, 2, 1])).toEqual([1, 0, 0, 0]);
  expect(cllr([1000, 1000], [1, 0])).toBeCloseTo(500 / Math.LN2);
});

test('one class gives NaN, and bad input an error', () => {
  expect([auc([1, 2], [1, 1]), eer([1, 2], [0, 0]), cllr([1], [1]), minCllr([1, 2], [1, 1])]).toEqual([
    NaN,
    NaN,
    NaN,
    NaN,
  ]);
  expect(() => auc([1, NaN], [1, 0])).toThrow('trial 2 is not a number');
  expect(() => auc([1], [1, 0])).toThrow('1 scores and 2 labels');
  expect(() => minDcf([1, 0], [1, 0], 1)).toThrow('between 0 and 1');
});

test('calibration error, worked by hand', () => {
  // (0.8, 0.9] has confidence 0.875 and accuracy 1/2. (0.5, 0.6] has confidence 0.6 and accuracy 1.
  const probabilities = [0.9, 0.15, 0.6];
  const same = [1, 1, 1];
  expect(calibrationError(probabilities, same)).toEqual({
    expected: expect.closeTo((2 * 0.375 + 0.4) / 3, 12),
    maximum: expect.closeTo(0.4, 12),
  });
});

test('class imbalance is not mistaken for miscalibration', () => {
  const trials = simulatedTrials({ speakers: 1000, clustering: 0 }).filter(
    ({ same }, index) => same || index % 10 === 1,
  );
  const probabilities = trials.map(({ llr }) => sigmoid(llr!));
  const same = trials.map((trial) => trial.same!);
  expect(calibrationError(probabilities, same, { prior: 0.5 }).expected).toBeLessThan(0.02);
  expect(reliabilityCurve(probabilities, same, { prior: 0.5 })[4].observed).toBeCloseTo(0.45, 1);
  expect(reliabilityCurve(probabilities, same)[4].observed).toBeGreaterThan(0.75);
});

test('curves, worked by hand', () => {
  const [scores, same] = [[3, 2, 2, 1].map((score) => score * Math.LN10), [1, 1, 0, 0]];
  expect(rocCurve(scores, same).map((point) => [point.falsePositiveRate, point.truePositiveRate])).toEqual([
    [0, 0],
    [0, 0.5],
    [0.5, 1],
    [1, 1],
  ]);
  expect(tippettCurve(scores, same)[1]).toEqual({ log10Lr: 2, same: 1, different: 0.5 });
  expect(detCurve([5, 4, 3, 2, 1, 0], [1, 0, 1, 0, 0, 0])).toEqual([
    { falseAlarmRate: 0.25, missRate: 0.5, x: expect.closeTo(-0.67448975, 7), y: expect.closeTo(0, 9) },
  ]);
});

test.each([rocCurve, detCurve, tippettCurve])('a thinned curve keeps its ends: %o', (curve) => {
  const trials = simulatedTrials();
  const columns = [trials.map(({ score }) => score), trials.map(({ same }) => same!)] as const;
  const [whole, thinned] = [curve(...columns), curve(...columns, { maxPoints: 50 })];
  expect(thinned.length).toBeGreaterThan(40);
  expect(thinned.length).toBeLessThanOrEqual(50);
  expect([thinned[0], thinned.at(-1)]).toEqual([whole[0], whole.at(-1)]);
});

test('recall@k counts ranks up to k, and shares ties', () => {
  const placings = [placingOf([9, 1, 2], 0), placingOf([9, 5, 2], 1), placingOf([4, 4, 4], 2)];
  expect(retrievalMeasures(placings, [1, 2])).toEqual({
    queries: 3,
    mrr: expect.closeTo((1 + 1 / 2 + 11 / 18) / 3, 12),
    recall: [
      { k: 1, value: expect.closeTo(4 / 9, 12) },
      { k: 2, value: expect.closeTo(8 / 9, 12) },
    ],
  });
});
