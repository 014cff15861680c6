import { expect, test } from 'vitest';
import { readScores, readTrials } from '../src/index.js';
import { table } from './ingesting.js';

const TRIALS = [
  { left: '17', right: '23', same: true },
  { left: '1', right: '41', same: false },
];
const SCORES = [1, -0.25];

test.each([
  ['Kaldi', '17 23 target\n1 41 nontarget\n'],
  ['VoxCeleb', '1 17 23\n0 1 41\n'],
  ['VoxCeleb, saved by a spreadsheet', '\ufeff1,17,23\r\n0,1,41\r\n'],
  ['a label last, with a comment and padding', '# dev\n17   23  1 \n\n1 41 0'],
  ["NIST's key", 'modelid\tsegmentid\tside\ttargettype\n17\t23\ta\ttarget\n1\t41\ta\tnontarget\n'],
  ["NIST's older key", '17 23 A target\n1 41 B nontarget\n'],
  ['SITW', '17 23 tgt\n1 41 imp\n'],
  ['a label column', 'left,right,label\n17,23,1\n1,41,0\n'],
  ['a header with spaces', 'enroll test label\n17 23 Target\n1 41 Non-target\n'],
])('trials: %s', async (_, text) => {
  expect(await readTrials(table(text))).toEqual(TRIALS);
});

test.each([
  ['SpeechBrain', '17 23 1 1.0\n1 41 0 -0.25\n'],
  ['a score before the label', '17 23 1 target\n1 41 -2.5e-1 nontarget\n'],
])('scores: %s', async (_, text) => {
  expect(await readScores(table(text))).toEqual(TRIALS.map((trial, at) => ({ ...trial, score: SCORES[at] })));
});

test.each([
  ['Kaldi', '17 23 1.0\n1 41 -0.25\n'],
  ['a score first', '1 17 23\n-0.25 1 41\n'],
  ['NIST', 'modelid\tsegmentid\tLLR\n17\t23\t1\n1\t41\t-0.25\n'],
])('scores without labels: %s', async (_, text) => {
  const scores = await readScores(table(text));
  expect(scores).toMatchObject(TRIALS.map(({ left, right }, at) => ({ left, right, score: SCORES[at] })));
  expect(scores[0].same).toBeUndefined();
});

test.each(['same,score\n1,1\n0,-0.25\n', '1.0 target\n-0.25 nontarget\n', '1 1\n0 -0.25\n'])(
  'scores without ids: %j',
  async (text) => {
    expect(await readScores(table(text))).toEqual([
      { left: '1/1', right: '1/2', same: true, score: 1 },
      { left: '2/1', right: '2/2', same: false, score: -0.25 },
    ]);
  },
);

test('a column that is not used gets a warning', async () => {
  const warnings = [];
  const trials = await readTrials(table('left,right,label\na,b,easy\n'), {
    onWarning: (text) => warnings.push(text),
  });
  expect(trials).toEqual([{ left: 'a', right: 'b' }]);
  expect(warnings).toEqual([expect.stringMatching(/ignored: "label"/)]);
});

test.each([
  ['a b target\nc d target\ne f maybe\n', /:3: same is "maybe"/],
  ['a b target\nc d target\ne f\n', /:3: the line has 2 fields/],
  ['1 0 1\n0 1 1\n', /no header found/],
  ['one,other\na,b\n', /no header found/],
  ['one other verdict\na b 1\nc d 0\n', /no header found/],
])('%j is refused', async (text, message) => {
  await expect(readTrials(table(text))).rejects.toThrow(message);
});
