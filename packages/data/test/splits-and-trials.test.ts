import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, range } from '@parlance/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import {
  applyKey,
  assignSplits,
  makeTrials,
  memoryCorpus,
  readScores,
  readTrials,
  withSplits,
  writeScores,
} from '../src/index.js';
import { folderWith, table } from './ingesting.js';

const documents = inventedCorpus({ speakers: 80, calls: 4, utterances: 3 });
const corpus = memoryCorpus(documents);
const byId = new Map(documents.map((document) => [document.id, document]));
const straddlers = ({ entries }, label) =>
  [...groupBy(entries, (entry) => entry.split && entry[label]).values()].filter(
    (own) => new Set(own.map(({ split }) => split)).size > 1,
  ).length;

describe('splits', () => {
  test('no speaker and no text is in two splits, whatever the corpus', () => {
    const row = fc.record({ speaker: fc.nat(29), conversation: fc.nat(40), text: fc.nat(400) });
    const property = fc.property(fc.array(row, { minLength: 60, maxLength: 120 }), fc.nat(), (rows, seed) => {
      const drawn = memoryCorpus(
        rows.map(({ speaker, conversation, text }, at) => ({
          id: `d${at}`,
          speaker: `s${speaker}`,
          conversation: `c${conversation}`,
          utterances: [`text ${text}`],
        })),
      );
      const split = withSplits(drawn, assignSplits(drawn, { seed }));
      expect([straddlers(split, 'speaker'), straddlers(split, 'textHash')]).toEqual([0, 0]);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test('the shares hold, and far fewer conversations are cut than the 56% of a random split', () => {
    const split = withSplits(corpus, assignSplits(corpus));
    expect(split.rowsIn('test').length / 320).toBeCloseTo(0.2, 1);
    expect(split.rowsIn('dev').length / 320).toBeCloseTo(0.2, 1);
    expect(straddlers(split, 'conversation') / 160).toBeLessThan(0.3);
  });

  test('the seed alone decides, not the order of the rows', () => {
    expect(assignSplits(memoryCorpus(documents.toReversed())).reverse()).toEqual(assignSplits(corpus));
    expect(assignSplits(corpus, { seed: 1 })).not.toEqual(assignSplits(corpus));
  });

  test('an open split shares no topic either', () => {
    const split = withSplits(corpus, assignSplits(corpus, { kind: 'open' }));
    expect([straddlers(split, 'speaker'), straddlers(split, 'topic')]).toEqual([0, 0]);
    expect(split.rowsIn('test').length).toBeGreaterThan(10);
  });

  test('too few speakers are refused', () => {
    expect(() => assignSplits(memoryCorpus(documents.slice(0, 3)))).toThrow(/3 known speakers.*at least 6/);
  });
});

describe('trials', () => {
  const sidesOf = ({ left, right }) => [byId.get(left), byId.get(right)];
  const shares = (trial, label) => sidesOf(trial)[0][label] === sidesOf(trial)[1][label];

  test('each level is what its name says, without repeats, and balanced where it can be', () => {
    const trials = makeTrials(corpus);
    for (const trial of trials) {
      expect(shares(trial, 'speaker')).toBe(trial.same);
      expect(shares(trial, 'conversation')).toBe(trial.level === 'harder' && !trial.same);
      if (trial.level !== 'base') expect(shares(trial, 'topic')).toBe(!trial.same);
    }
    expect(
      new Set(trials.map(({ level, left, right }) => [level, ...[left, right].sort()].join())).size,
    ).toBe(trials.length);
    const count = (level, same) =>
      trials.filter((trial) => trial.level === level && trial.same === same).length;
    expect([count('base', true), count('base', false), count('harder', false)]).toEqual([480, 480, 160]);
    expect(count('hard', false)).toBe(count('hard', true));
    expect(trials.filter(({ left, right }) => left < right).length / trials.length).toBeCloseTo(0.5, 1);
  });

  test('they can be matched and capped, and follow the seed', () => {
    const trials = makeTrials(corpus, { match: 'gender', maxPerSpeaker: 2, levels: ['base'] });
    expect(trials.every((trial) => shares(trial, 'gender'))).toBe(true);
    const positives = groupBy(trials, (trial) => (trial.same ? sidesOf(trial)[0].speaker : undefined));
    expect(new Set([...positives.values()].map(({ length }) => length))).toEqual(new Set([2]));
    expect(makeTrials(corpus, { seed: 3 })).toEqual(makeTrials(corpus, { seed: 3 }));
    expect(makeTrials(corpus, { seed: 3 })).not.toEqual(makeTrials(corpus));
  });

  test.each([
    [documents.slice(0, 80), {}, /no speaker has two different documents/],
    [documents.filter(({ speaker }) => speaker === 'speaker0'), {}, /only one speaker/],
    [
      documents.map((document) => ({ ...document, topic: undefined })),
      { levels: ['hard'] },
      /no document has a topic/,
    ],
    [documents, { split: 'test' }, /has no test split/],
  ])('too little data %# says what is needed', (some, options, message) => {
    expect(() => makeTrials(memoryCorpus(some), options)).toThrow(message);
  });
});

describe('trial files', () => {
  test('any ids and scores come back, and no id is a formula', async () => {
    const id = fc
      .tuple(fc.constantFrom('=', '@', "'=", '+a', 'd', '0'), fc.string({ unit: 'grapheme' }))
      .map(([start, rest]) => `${start}${rest}.`);
    const trial = fc.record({
      left: id,
      right: id,
      same: fc.boolean(),
      score: fc.double({ min: 1e-9, max: 1e9, noNaN: true }),
    });
    const path = join(folderWith({}), 'scores.csv');
    const property = fc.asyncProperty(fc.array(trial, { minLength: 1 }), async (trials) => {
      await writeScores(path, trials);
      expect(await readScores(path)).toEqual(trials);
      expect(readFileSync(path, 'utf8')).not.toMatch(/^"?[=@]/m);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("a spreadsheet's copy gives the same trials", async () => {
    expect(
      await readTrials(table('\ufeffTrials;;;\r\nLevel;Left;Right;Same\r\nHard;007;b;TRUE\r\n;;;\r\n')),
    ).toEqual([{ level: 'hard', left: '007', right: 'b', same: true }]);
    expect(await readScores(table('left;right;score\na;b;-0,25\n'))).toEqual([
      { left: 'a', right: 'b', score: -0.25 },
    ]);
  });

  test.each([
    ['left,right,same,score\na,b,maybe,1\n', /:2: same is "maybe"/],
    ['left;right;score\na;b;1,234\n', /decimals or thousands/],
    ['left,right,score\na,b,NaN\n', /finite number/],
    [`one,two\n${range(3).join()}`, /needs the columns left, right, score/],
  ])('bad file %# is refused with its cause', async (text, message) => {
    await expect(readScores(table(text))).rejects.toThrow(message);
  });
});

test('a key labels scores by their ids, and a pair that it lacks a score for is refused', () => {
  const scores = [
    { left: 'a', right: 'b', score: 1, leftSpeaker: 'Ana' },
    { left: 'a', right: 'c', score: 2 },
    { left: 'x', right: 'y', score: 3 },
  ];
  const key = [
    { left: 'a', right: 'c', same: false },
    { left: 'b', right: 'a', same: true, level: 'hard' as const },
  ];
  const warnings: string[] = [];
  expect(applyKey(scores, key, { onWarning: (warning) => warnings.push(warning) })).toEqual([
    { ...key[0], score: 2 },
    { ...key[1], score: 1, rightSpeaker: 'Ana' },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^1 scored pairs are not in the key/)]);
  expect(() => applyKey(scores.slice(1), key)).toThrow('Trial 2 of the key ("b", "a") has no score');
  expect(() => applyKey([...scores, { ...scores[0], score: 0 }], key)).toThrow('has two scores');
});
