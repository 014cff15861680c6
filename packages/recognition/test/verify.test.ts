import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sigmoid } from '@parlance/core';
import { relayout } from '@parlance/data';
import { openModel } from '@parlance/models';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { explanationPage, readRecordings, verify } from '../src/verify/index.js';
import { documents, inventedModel } from '../../../tools/testing/invented-model.js';

const { model } = await inventedModel();
const [one, two, three] = documents
  .filter(({ speaker }) => speaker === 'speaker7')
  .map(({ utterances }) => utterances);
// As a model of format 1 is: its ratio takes no account of the texts.
const withRatio = (llr: number) =>
  openModel({
    ...model.stored,
    ...{ familiar: undefined, maxWords: undefined },
    calibration: { ...model.stored.calibration!, conditions: undefined, scale: 0, offset: llr },
  });

describe('verify', () => {
  test("gives the model's ratio, and the probability by Bayes' rule", async () => {
    const { llr } = await model.compare(one, two);
    const result = await verify(model, [one], [two], { prior: 0.2 });
    expect(result).toMatchObject({ llr, likelihoodRatio: Math.exp(llr!), prior: 0.2, warnings: [] });
    expect(result.probability).toBeCloseTo(sigmoid(llr! - Math.log(4)), 12);
  });

  test.each([
    [3, {}, 'same'],
    [-3, {}, 'different'],
    [2, {}, 'undecided'],
    [2, { threshold: 0.8 }, 'same'],
    [3, { prior: 0.001 }, 'different'],
  ])('a log ratio of %d with %o is %s', async (llr, options, decision) => {
    expect((await verify(await withRatio(llr), [one], [two], options)).decision).toBe(decision);
  });

  test('does not decide on a few words, or without calibration', async () => {
    const short = await verify(await withRatio(3), [['well yeah']], [two]);
    expect(short.decision).toBe('undecided');
    expect(short.warnings[0]).toContain('The left text is too short: it has 2 words');
    const raw = await verify(await openModel({ ...model.stored, calibration: undefined }), [one], [two]);
    expect([raw.decision, raw.llr, raw.warnings]).toEqual([
      'undecided',
      undefined,
      [expect.stringContaining('not calibrated')],
    ]);
  });

  test.each([
    ['another language', [two.map((line) => line.replace(/\w+/g, 'да'))]],
    ['capital letters and punctuation', [two.map((line) => `Well, ${line}.`)]],
    ['cut into turns', [[two.join(' ')]]],
    ['calibrated on shorter texts', [two, three, two, three]],
    ['share whole passages', [one]],
    ['share whole passages', [[...two, ...one.slice(0, 6)]]],
  ])('with a model of format 1, warns and does not decide: %s', async (warning, right) => {
    const { warnings, decision, llr } = await verify(await withRatio(3), [one], right);
    expect(warnings).toContainEqual(expect.stringContaining(warning));
    expect([decision, llr]).toEqual(['undecided', 3]);
  });

  test('warns of a partly copied text, however long the other is', async () => {
    const words = (from, count) =>
      Array.from({ length: count }, (_, place) => `word${from + place}`).join(' ');
    const { warnings } = await verify(
      await withRatio(3),
      [[words(0, 80), words(90_000, 120)]],
      [[words(0, 60_000)]],
    );
    expect(warnings).toContainEqual(expect.stringContaining('share whole passages'));
  });

  test('with a model of format 1 that was trained on turns, does not decide on subtitles', async () => {
    const { stored } = await withRatio(3);
    const text = { ...stored.training!.text, wordsPerUtterance: { low: 4, median: 7, high: 12 } };
    const onTurns = await openModel({ ...stored, training: { ...stored.training!, text } });
    expect((await verify(onTurns, [one], [two])).decision).toBe('same');
    expect(await verify(onTurns, [one], [relayout(two, 'cues')])).toMatchObject({
      decision: 'undecided',
      warnings: [expect.stringContaining('as subtitles are')],
    });
  });

  test('does not decide on a text in another script, even against itself', async () => {
    const foreign = two.map((line) => line.replace(/\w+/g, 'да'));
    for (const left of [one, foreign]) {
      const { warnings, decision } = await verify(model, [left], [foreign]);
      expect(warnings).toContainEqual(expect.stringContaining('another language'));
      expect(decision).toBe('undecided');
    }
  });

  test('says how much of a long text went unread', async () => {
    const { warnings } = await verify(model, [one], Array(50).fill(two));
    expect(warnings).toContainEqual(expect.stringMatching(/right text is longer .* went unread/));
  });

  test('warns of a ratio larger than the calibration trials can support', async () => {
    expect((await verify(await withRatio(20), [one], [two])).warnings).toEqual([
      expect.stringContaining('extrapolation'),
    ]);
  });

  test('trims each recording once, as the training texts were', async () => {
    const skipping = await openModel({ ...model.stored, trimming: { skipUtterances: 5 } });
    const { score, left } = await verify(skipping, [one, two], [three]);
    expect(score).toBe((await model.compare([...one.slice(5), ...two.slice(5)], three.slice(5))).score);
    expect(left).toMatchObject({ recordings: 2, utterances: 50 });
    await expect(verify(skipping, [one.slice(0, 5)], [three])).rejects.toThrow(
      'after the first 5 utterances',
    );
  });
});

test("the explanation shows features and attention, with users' text as text", async () => {
  const attention = [
    [
      { text: '<b>', weight: 0.75 },
      { text: 'well', weight: 0.25 },
    ],
  ];
  const contribution = { view: 'words', feature: 'well', leftCount: 7, rightCount: 9, contribution: -0.5 };
  const explaining = Object.assign(await openModel(model.stored), {
    attention: async () => attention,
    explain: async () => [contribution, { ...contribution, feature: '<i>', contribution: 0.25 }],
  });
  const sides = [[['<script> well', ...one]], [two]] as const;
  const page = await explanationPage(explaining, sides, await verify(explaining, ...sides), {
    names: ['<u>', 'right'],
  });
  expect(page).toMatch(/For one speaker.*&lt;i&gt;.*\+0\.25[^]*For two speakers.*well.*-0\.50/);
  expect(page).toContain('title="75.000%">&lt;b&gt;</span>');
  expect(page).toContain('title="-0.50">well</span>');
  expect(page).not.toMatch(/<(script|b|i|u)>/);
});

describe('readRecordings', () => {
  const folder = scratchFolder();
  const meeting = (name: string, ...turns: string[]) => {
    const cues = turns.map((turn, index) => `00:00:0${index}.000 --> 00:00:0${index}.900\n${turn}\n`);
    writeFileSync(join(folder, name), ['WEBVTT\n', ...cues].join('\n'));
    return join(folder, name);
  };
  mkdirSync(join(folder, 'all'));
  const may = meeting('all/may.vtt', 'Zoë: one', 'Raj: two', 'Zoë: three');
  const june = meeting('all/june.vtt', 'Raj: four', 'Zoë (phone): five');
  const anonymous = ['a', 'b'].map((name) =>
    meeting(`${name}.vtt`, `Speaker 1: ${name}1`, `Speaker 2: ${name}2`),
  );

  test('takes one voice from each file', async () => {
    expect(await readRecordings([may], { speakers: ['ZOE\u0308'] })).toEqual([['one', 'three']]);
    expect(await readRecordings([may, june], { speakers: ['Raj'] })).toEqual([['two'], ['four']]);
    expect(await readRecordings(anonymous, { speakers: ['Speaker 2', 'Speaker 1'] })).toEqual([
      ['a2'],
      ['b1'],
    ]);
  });

  test('passes over the files of a folder that lack the speaker, and says so', async () => {
    const warnings: string[] = [];
    const read = (...speakers: string[]) =>
      readRecordings([join(folder, 'all')], { speakers, onWarning: (warning) => warnings.push(warning) });
    expect(await read('Zoë')).toEqual([['one', 'three']]);
    expect(await read('Zoë', 'Zoë (phone)')).toEqual([['five'], ['one', 'three']]);
    expect(warnings).toEqual([expect.stringContaining('1 of the 2 files')]);
  });

  test('never guesses who is meant', async () => {
    await expect(readRecordings([may])).rejects.toThrow('2 speakers: "Zoë", "Raj"');
    await expect(readRecordings([may, june], { speakers: ['Zoë'] })).rejects.toThrow(
      'june.vtt has no speaker "Zoë"',
    );
    await expect(readRecordings(anonymous, { speakers: ['Speaker 1'] })).rejects.toThrow(
      'within one file only',
    );
    await expect(readRecordings([may, june, may], { speakers: ['Zoë', 'Raj'] })).rejects.toThrow(
      '2 names for 3 files',
    );
  });
});
