// The model that ships, and adapting it, through the real CLI.
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { sum } from '@parlance/core';
import { readModel } from '@parlance/models';
import { loadRecipe } from '@parlance/train';
import { describe, expect, test } from 'vitest';
import { TEST_DATA, cliJson, runCli, scratchFolder } from '../../../tools/testing/index.js';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';

const GENERAL = fileURLToPath(new URL('../../models/general', import.meta.url));
const cwd = scratchFolder();
const documents = inventedCorpus({ speakers: 12, calls: 3, utterances: 30 });
documents
  .slice(0, 2)
  .forEach(({ utterances }, at) => writeFileSync(join(cwd, `${at}.txt`), utterances.join('\n')));

test('it is small, and is what its recipe describes', async () => {
  const files = readdirSync(GENERAL, { recursive: true }).map((file) => statSync(join(GENERAL, file)).size);
  expect(sum(files)).toBeLessThan(15e6);
  const { notes, ...recipe } = await loadRecipe('general');
  expect((await readModel('general')).training.recipe).toEqual(recipe);
  expect(readFileSync(join(GENERAL, 'README.md'), 'utf8')).toContain(notes.trim());
});

test('verify answers with it by default, and says how to do better', async () => {
  const { code, stdout } = await runCli(['verify', '0.txt', '1.txt'], {
    cwd,
    env: { PARLANCE_CACHE: join(cwd, 'empty') },
  });
  expect(code).toBe(0);
  expect(stdout).toMatch(/Likelihood ratio[^]*parlance adapt/);
});

test('adapt needs no labels, says how far to trust it, and replaces nothing', async () => {
  const lines = documents.map(({ id, conversation, utterances }) =>
    JSON.stringify({ id, conversation, utterances }),
  );
  writeFileSync(join(cwd, 'calls.jsonl'), lines.join('\n'));
  await cliJson(['ingest', 'calls.jsonl', '--out', 'calls.arrow'], { cwd });
  const command = ['adapt', '--corpus', 'calls.arrow', '--out', 'adapted'];
  expect((await runCli(command, { cwd })).stdout).toMatch(
    /36 documents, without speaker labels[^]*cannot be measured/,
  );
  expect(await runCli(command, { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--force'),
  });
  expect((await cliJson(['verify', '--model', 'adapted', '0.txt', '1.txt'], { cwd })).decision).not.toBe(
    'same',
  );
});

describe.skipIf(!TEST_DATA)('on real text', () => {
  const inputs = join(TEST_DATA, 'inputs');

  test('subtitles get the ratio that the same words get as turns', async () => {
    const [cues, turns] = await Promise.all(
      ['srt', 'txt'].map((kind) =>
        cliJson(['verify', `recut/a.${kind}`, `recut/b.${kind}`], { cwd: inputs }),
      ),
    );
    expect(cues.llr).toBe(turns.llr);
    expect(cues.decision).not.toBe('same');
  });

  test('other scripts are undecided', async () => {
    const { decision, llr } = await cliJson(['verify', 'greek.txt', 'cyrillic.txt'], { cwd: inputs });
    expect(decision).toBe('undecided');
    expect(Math.abs(llr)).toBeLessThan(0.01);
  });

  test('it tells telephone speakers apart, though it never heard one', async () => {
    const switchboard = join(TEST_DATA, 'switchboard');
    await cliJson(
      ['ingest', join(switchboard, 'lowercase.jsonl.gz'), '--skip-utterances', '5', '--out', 'swb.arrow'],
      { cwd },
    );
    const trials = join(switchboard, 'trials-dev.csv');
    await cliJson(
      ['score', '--model', 'general', '--corpus', 'swb.arrow', '--trials', trials, '--out', 'scores.csv'],
      { cwd },
    );
    const { levels } = await cliJson(['evaluate', '--scores', 'scores.csv'], { cwd });
    expect(levels[0].auc).toBeGreaterThan(0.82);
    expect(levels[0].cllr).toBeLessThan(0.9);
  });
});
