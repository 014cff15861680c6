import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readPanAnswers, writePanAnswers } from '@parlance/data';
import { describe, expect, test } from 'vitest';
import { TEST_DATA, scratchFolder } from '../../../tools/testing/index.js';
import { panMeasures } from '../src/index.js';

const folder = scratchFolder();
const write = (name: string, content: string | Buffer) => {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
};

test('the measures, worked by hand', () => {
  // Two hits, a miss and a non-answer; a false alarm, two rejections and a non-answer.
  const answers = [0.9, 0.8, 0.2, 0.5, 0.7, 0.1, 0.3, 0.5];
  const same = [1, 1, 1, 1, 0, 0, 0, 0];
  const expected = {
    auc: 11.5 / 16,
    c_at_1: (4 * 1.25) / 8,
    f1: 4 / 6,
    f05u: 2.5 / 4.25,
    brier: 1 - 1.78 / 8,
  };
  const later = panMeasures(answers, same);
  for (const [name, value] of Object.entries(expected)) expect(later[name], name).toBeCloseTo(value, 12);
  expect(later.overall).toBeCloseTo(Object.values(expected).reduce((a, b) => a + b) / 5, 12);

  const first = panMeasures(answers, same, 2020);
  expect(first.f05u).toBeCloseTo(3.75 / 6, 12);
  expect(first.overall).toBeCloseTo((expected.auc + expected.c_at_1 + expected.f1 + 3.75 / 6) / 4, 12);
});

describe('answer files', () => {
  const truth = write(
    'truth.jsonl',
    '{"id":"a","same":true,"authors":[1,1]}\n{"id":"b","same":false,"authors":["1","2"]}\n{"id":"c","same":0}\n',
  );

  test('a missing answer is 0.5, and the last of two counts', async () => {
    const warnings: string[] = [];
    const text = '\ufeff{"id":"b","value":0.9}\r\n\r\n{"id":"a","value":[0.75]}\r\n{"id":"b","value":0}';
    const trials = await readPanAnswers(write('saved.jsonl', Buffer.from(text, 'utf16le')), truth, {
      onWarning: (warning) => warnings.push(warning),
    });
    expect(trials).toMatchObject([
      { id: 'a', same: true, score: 0.75, leftSpeaker: '1' },
      { id: 'b', same: false, score: 0, rightSpeaker: '2' },
      { id: 'c', same: false, score: 0.5 },
    ]);
    expect(warnings).toEqual([
      expect.stringContaining('repeats an id'),
      expect.stringContaining('lacks 1 of the 3'),
    ]);
  });

  test('what is written is read back', async () => {
    await writePanAnswers(join(folder, 'own.jsonl'), [{ id: 'c', value: 1 / 3 }]);
    expect((await readPanAnswers(join(folder, 'own.jsonl'), truth))[2].score).toBe(1 / 3);
  });

  test.each([
    ['{"id":"z","value":1}', /bad.jsonl:1: .* has no pair "z"/],
    ['\n{"id":"a","value":1.5}', /bad.jsonl:2: value: needs a number from 0 to 1/],
    ['{"id":"a"}', /value: needs a number/],
    ['{"id":"a",', /bad.jsonl:1: .*JSON/],
    ['\n', /is empty/],
  ])('%j is refused', async (text, message) => {
    await expect(readPanAnswers(write('bad.jsonl', text), truth)).rejects.toThrow(message);
  });
});

test.skipIf(!TEST_DATA)("the 13 submissions to PAN 2020 get the organisers' results", async () => {
  execFileSync('tar', ['xf', join(TEST_DATA, 'pan20/answers.tar.xz'), '-C', folder]);
  const [header, ...rows] = readFileSync(join(TEST_DATA, 'pan20/scores.csv'), 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  expect(rows).toHaveLength(13);
  for (const [name, ...figures] of rows) {
    const trials = await readPanAnswers(
      join(folder, `pan20/answers-${name}.jsonl`),
      join(folder, 'pan20/truth.jsonl'),
    );
    const columns = [trials.map(({ score }) => score), trials.map(({ same }) => same!)] as const;
    const first = panMeasures(...columns, 2020);
    const measured = { ...panMeasures(...columns), f05u_2020: first.f05u, overall_2020: first.overall };
    figures.forEach((figure, column) =>
      expect(measured[header[column + 1]], `${name} ${header[column + 1]}`).toBeCloseTo(Number(figure), 8),
    );
  }
});
