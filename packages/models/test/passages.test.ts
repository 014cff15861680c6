import { Random, mean, range } from '@parlance/core';
import { expect, test } from 'vitest';
import { originality, passagesOf, sharedPassages } from '../src/calibration/passages.js';

const random = new Random(3);
const wordsOf = (count) => range(count).map(() => `w${random.below(5000)}`);
const pairOf = (...texts) =>
  texts.map((words) => ({ words: words.length, novelty: 0, passages: passagesOf(words) }));

test('unrelated texts share nothing', () => {
  const pair = pairOf(wordsOf(1000), wordsOf(1000));
  expect([sharedPassages(pair), originality(pair)]).toEqual([{ share: 0, ofShorter: 0, isCopy: false }, 1]);
});

test('the sample gives the share of runs of eight words, on average and wherever the passage stands', () => {
  const shares = range(100).map(() => {
    const passage = wordsOf(107);
    const [left, right] = pairOf(
      [...passage, ...wordsOf(393)],
      [...wordsOf(1000), ...passage, ...wordsOf(893)],
    );
    expect(sharedPassages([left, right])).toEqual(sharedPassages([right, left]));
    return sharedPassages([left, right]).share;
  });
  expect(mean(shares)).toBeCloseTo(100 / Math.sqrt(500 * 2000), 2);
});

test('a loop counts as often as both texts repeat it', () => {
  const looping = (times) => [...wordsOf(1000 - times), ...Array(times).fill('you')];
  // 40 words hold 33 runs. The first may or may not be in the sample.
  const { share } = sharedPassages(pairOf(looping(40), looping(200)));
  expect([32, 36]).toContain(Math.round(1000 * share));
});

test('a copy or an excerpt keeps its ratio, and a text that is half another does not', () => {
  const text = wordsOf(600);
  expect(originality(pairOf(text, text))).toBe(1);
  expect(originality(pairOf(text, text.slice(100, 300)))).toBe(1);
  expect(originality(pairOf(text, [...text.slice(300), ...wordsOf(300)]))).toBeLessThan(0.01);
});

test('the hashes that galleries store stay the same', () => {
  expect([...passagesOf(range(24).map(String))]).toMatchInlineSnapshot(`
    [
      2360728,
      9937946,
      18549306,
      19764766,
    ]
  `);
});
