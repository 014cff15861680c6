// Runs the Python client's tests, with the answers that TypeScript gives.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PARLANCE_VERSION } from '@parlance/core';
import { openCorpus } from '@parlance/data';
import { loadModel } from '@parlance/models';
import { expect, test } from 'vitest';
import { FIXTURES } from './release/fixtures.js';
import { PYTHON, PYTHON_CLIENT_ENV, cliJson, scratchFolder } from './testing/index.js';

const gallery = join(scratchFolder(), 'gallery.arrow');

test('the Python package has the version of the others', () => {
  expect(readFileSync('python/pyproject.toml', 'utf8')).toContain(`\nversion = "${PARLANCE_VERSION}"\n`);
});

test.skipIf(!PYTHON)('the Python client passes its tests', async () => {
  const [folder, calls] = [join(FIXTURES, 'models/stylometric'), join(FIXTURES, 'calls.arrow')];
  await cliJson(['enrol', `--model=${folder}`, `--corpus=${calls}`, `--out=${gallery}`]);
  const corpus = await openCorpus(calls);
  const [{ speaker, utterances }] = await corpus.read([0]).finally(() => corpus.close());
  const [left, right] = ['left.txt', 'right.txt'].map((name) =>
    readFileSync(join(FIXTURES, name), 'utf8').trim().split('\n'),
  );
  const model = await loadModel(folder);
  const comparison = await model.compare(left, right, { prior: 0.2 });
  const vector = [...(await model.embed([left]))[0].subarray(0, 50)];
  await model.dispose();

  const env = {
    ...process.env,
    EXPECTED: JSON.stringify({ gallery, speaker, utterances, comparison, vector }),
    ...PYTHON_CLIENT_ENV,
  };
  const { status, stderr } = spawnSync(PYTHON, ['-m', 'unittest', 'discover', 'python/tests'], {
    env,
    encoding: 'utf8',
  });
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/Ran [1-9]/);
});
