import { Random, mean, range, sum } from '@parlance/core';
import { describe, expect, test } from 'vitest';
import { auc, cllr, compareScores, eer, evaluateScores } from '../src/index.js';
import { bootstrap, intervalOf } from '../src/statistics/bootstrap.js';
import { Resampler } from '../src/statistics/resampler.js';
import { TRUE_AUC, simulatedTrials } from './simulation.js';

const trials = simulatedTrials();

test('a resample draws every unit equally often, and leaves out 1/e of them', () => {
  const resampler = new Resampler(1000, 0);
  const resamples = range(400).map(() => {
    resampler.redraw();
    return [...resampler.multiplicities.subarray(0, 1000)];
  });
  expect(new Set(resamples.map(sum))).toEqual(new Set([1000]));
  expect(mean(resamples.flat().map((times) => Number(times === 0)))).toBeCloseTo(1 / Math.E, 2);
  const chiSquared = sum(
    range(1000).map((unit) => (sum(resamples.map((row) => row[unit])) - 400) ** 2 / 400),
  );
  expect(Math.abs(chiSquared - 999)).toBeLessThan(4 * Math.sqrt(2 * 999));
});

describe('evaluateScores', () => {
  test('a weighted resample equals the trials written out as often as their weight', () => {
    const few = simulatedTrials({ speakers: 9, perSpeaker: 6 });
    const resampler = new Resampler(9, 4);
    resampler.redraw();
    const times = (speaker?: string) => resampler.multiplicities[Number(speaker!.slice(1))];
    const copies = few.flatMap((trial) =>
      range(times(trial.leftSpeaker) * (trial.same ? 1 : times(trial.rightSpeaker))).map(() => trial),
    );
    const columns = [copies.map(({ llr }) => llr!), copies.map(({ same }) => same!)] as const;
    expect(bootstrap(few, { resamples: 1, seed: 4 }).draws).toEqual({
      auc: [expect.closeTo(auc(...columns), 12)],
      eer: [expect.closeTo(eer(...columns), 12)],
      cllr: [expect.closeTo(cllr(...columns), 12)],
    });
  });

  test('resampling speakers covers the true AUC, and resampling trials does not', () => {
    const corpora = range(100).map((seed) =>
      simulatedTrials({ speakers: 30, seed }).map((trial) => ({ ...trial, llr: undefined })),
    );
    const coverage = (method: 'speakers' | 'trials') =>
      corpora
        .map((rows, seed) => intervalOf(bootstrap(rows, { method, resamples: 200, seed }).draws.auc, 0.95)!)
        .filter(({ low, high }) => low <= TRUE_AUC && TRUE_AUC <= high).length / 100;
    expect(coverage('speakers')).toBeGreaterThanOrEqual(0.9);
    expect(coverage('trials')).toBeLessThan(0.85);
  });

  test('the seed decides the interval, and the order of trials does not', () => {
    const interval = (rows: typeof trials, seed: number) =>
      evaluateScores(rows, { seed, resamples: 50 }).levels[0].aucInterval;
    expect(interval(trials.toReversed(), 1)).toEqual(interval(trials, 1));
    expect(interval(trials, 2)).not.toEqual(interval(trials, 1));
  });

  test('without speaker ids it resamples trials, and says so', () => {
    expect(evaluateScores(trials, { resamples: 0 }).levels).toMatchObject([
      { level: 'all', resampled: 'speakers', speakers: 60, aucInterval: undefined },
    ]);
    const anonymous = trials.map((trial) => ({ ...trial, rightSpeaker: undefined }));
    expect(evaluateScores(anonymous, { resamples: 10 }).levels[0].resampled).toBe('trials');
  });

  test('leaves out unlabelled trials and levels of one class, with warnings', () => {
    const warnings: string[] = [];
    const extra = [
      { ...trials[0], level: 'harder' as const },
      { ...trials[1], same: undefined },
    ];
    const { levels } = evaluateScores([...trials, ...extra], {
      resamples: 0,
      onWarning: (text) => warnings.push(text),
    });
    expect(levels).toMatchObject([{ level: 'all', positives: 600, negatives: 600 }]);
    expect(warnings).toEqual([
      expect.stringContaining('1 of 1202'),
      expect.stringContaining('harder has only same'),
    ]);
  });

  test('refuses what it cannot measure', () => {
    expect(() => evaluateScores([{ left: 'a', right: 'b', score: 1 }])).toThrow('"same" column');
    expect(() => evaluateScores([trials[0]])).toThrow('both same-speaker and different-speaker');
    expect(() => evaluateScores(trials, { resamples: 1.5 })).toThrow('whole number');
    expect(() => evaluateScores(trials, { confidence: 95 })).toThrow('such as 0.95');
  });
});

describe('compareScores', () => {
  const random = new Random(0, 'noise');
  const worse = trials.map((trial) => ({ ...trial, score: trial.score + 0.5 * random.normal() }));

  test('pairing finds a difference that two separate intervals hide', () => {
    const [first, second] = [trials, worse].map((rows) => evaluateScores(rows).levels[0]);
    expect(first.aucInterval!.low).toBeLessThan(second.aucInterval!.high);
    const [{ auc }] = compareScores(trials, worse);
    expect(auc.difference).toBe(first.auc - second.auc);
    expect(auc.interval!.low).toBeGreaterThan(0);
    expect(auc.pValue).toBeLessThan(0.05);
    expect(auc.tTest).toBeUndefined();
  });

  test('a model does not differ from itself rescaled', () => {
    const rescaled = trials.map((trial) => ({ ...trial, score: 3 * trial.score }));
    expect(compareScores(trials, rescaled, { method: 'paper', resamples: 20 })[0].auc).toMatchObject({
      difference: 0,
      interval: { low: 0, high: 0 },
      pValue: 1,
      tTest: { pValue: 1 },
      wilcoxon: { pValue: 1 },
    });
  });

  test("the paper's t grows with the root of the number of resamples", () => {
    const t = (resamples: number) =>
      compareScores(trials, worse, { method: 'paper', resamples })[0].auc.tTest!.statistic;
    expect(t(1600) / t(400)).toBeCloseTo(2, 0);
  });

  test('refuses different trials', () => {
    expect(() => compareScores(trials, trials.slice(1))).toThrow('1200 trials and the other 1199');
    expect(() => compareScores(trials, trials.toReversed())).toThrow('differ at trial 1');
  });
});

test.each([
  [4, [expect.stringContaining('only 4 speakers')]],
  [10, []],
])('%i speakers give the warnings %j', (speakers, expected) => {
  const warnings = [];
  evaluateScores(simulatedTrials({ speakers }), { onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual(expected);
});
