// Every level and domain is measured by itself, and one with too little data claims no precision.
import { range } from '@parlance/core';
import { expect, test } from 'vitest';
import { compareScores, evaluateScores, matchRates } from '../src/index.js';

/** Perfectly separated. Each trial has speakers of its own, unless there are only `speakers` of them. */
const part = (labels, positives, negatives, speakers = Infinity) =>
  range(positives + negatives).map((index) => {
    const same = index < positives;
    const leftSpeaker = `s${index % speakers}`;
    const rightSpeaker = same ? leftSpeaker : `s${(index + 1) % speakers}`;
    return {
      ...labels,
      left: `l${index}`,
      right: `r${index}`,
      same,
      score: -index,
      leftSpeaker,
      rightSpeaker,
    };
  });

function evaluate(trials) {
  const warnings: string[] = [];
  return { ...evaluateScores(trials, { resamples: 50, onWarning: (text) => warnings.push(text) }), warnings };
}

test('a level with one negative has no interval, alone or in a comparison', () => {
  const trials = [...part({ level: 'base' }, 30, 30), ...part({ level: 'harder' }, 30, 1)];
  const { levels, warnings } = evaluate(trials);
  expect(levels[1]).toMatchObject({ auc: 1, aucInterval: undefined, eerInterval: undefined });
  expect(warnings).toEqual([expect.stringContaining('harder (30 same, 1 different)')]);
  expect(compareScores(trials, trials)[1].auc).toMatchObject({ interval: undefined, pValue: undefined });
});

test("a perfect result has Clopper and Pearson's interval, not one without width", () => {
  const [{ aucInterval, eerInterval }] = evaluate(part({}, 20, 30)).levels;
  // scipy.stats.binomtest(20, 20).proportion_ci()
  expect(aucInterval).toMatchObject({ low: expect.closeTo(0.83157, 5), high: 1 });
  expect(eerInterval).toMatchObject({ low: 0, high: expect.closeTo(0.16843, 5) });
});

test('each level and domain with few speakers is named', () => {
  const { domains, warnings } = evaluate([
    ...part({ level: 'base', domain: 'calls' }, 30, 30),
    ...part({ level: 'base', domain: 'radio' }, 12, 12, 4),
    ...part({ level: 'hard', domain: 'calls' }, 12, 12, 3),
    ...part({ level: 'base', domain: 'diary' }, 3, 0),
  ]);
  expect(domains!.map(({ domain, levels }) => [domain, levels.map(({ positives }) => positives)])).toEqual([
    ['calls', [30, 12]],
    ['radio', [12]],
  ]);
  expect(warnings).toEqual([
    expect.stringContaining(
      'hard (only 3 speakers), hard in calls (only 3 speakers), base in radio (only 4 speakers)',
    ),
  ]);
  expect(evaluate(part({ domain: 'calls' }, 30, 30)).domains).toBeUndefined();
});

test('a match is odds of 9 to 1 or more', () => {
  const llrs = [8.9, 9, 1, 0.1, 50, 2].map(Math.log);
  expect(matchRates(llrs, [0, 0, 0, 0, 1, 1])).toEqual({ falseMatchRate: 0.25, trueMatchRate: 0.5 });
});
