// From transcripts to an answer through the real CLI, each command reading what the one before it wrote.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readScores } from '@parlance/data';
import { expect, test } from 'vitest';
import { cliJson, scratchFolder } from '../../../tools/testing/index.js';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';

const cwd = scratchFolder();
const parlance = (line: string) => cliJson<any>(line.split(' '), { cwd }); // eslint-disable-line @typescript-eslint/no-explicit-any
const write = (name: string, lines: string[]) => writeFileSync(join(cwd, name), lines.join('\n'));

test('ingest, split, trials, train, calibrate, evaluate and verify', async () => {
  const calls = inventedCorpus({ speakers: 70, utterances: 40 });
  write(
    'calls.jsonl',
    calls.map((document) => JSON.stringify(document)),
  );
  expect(await parlance('ingest calls.jsonl --skip-utterances 2 --out all.arrow')).toMatchObject({
    documents: 280,
  });
  const { splits } = await parlance('split all.arrow --out calls.arrow');
  expect(splits.train.speakers + splits.dev.speakers + splits.test.speakers).toBe(70);
  const { levels } = await parlance('trials calls.arrow --split test --out test.csv');
  expect(levels).toEqual(splits.test.trials);

  await parlance('train stylometric --corpus calls.arrow --out run --threads 1');
  await parlance('calibrate --model run --corpus calls.arrow --prior 0.4 --out model');
  const result = await parlance(
    'evaluate --model model --corpus calls.arrow --trials test.csv --resamples 0 --out results',
  );
  expect(result.seenSpeakers).toEqual({ train: 0, dev: 0 });
  expect(result.levels[0].auc).toBeGreaterThan(0.95);
  expect(result.levels[0].cllr).toBeLessThan(0.5);

  // The raw transcripts must get the ratio that their trimmed documents got.
  const scored = (await readScores(join(cwd, 'results/scores.csv'))).sort(
    (one, other) => one.llr! - other.llr!,
  );
  for (const [trial, decision] of [
    [scored[0], 'different'],
    [scored.at(-1)!, 'same'],
  ] as const) {
    for (const id of [trial.left, trial.right])
      write(`${id}.txt`, calls.find((call) => call.id === id)!.utterances);
    expect(trial.same).toBe(decision === 'same');
    expect(await parlance(`verify --model model ${trial.left}.txt ${trial.right}.txt`)).toMatchObject({
      decision,
      llr: expect.closeTo(trial.llr!, 4),
    });
  }
});
