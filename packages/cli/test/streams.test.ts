// Commands whose stdout or stderr cannot take what they write.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readRun } from '@parlance/tracking';
import { expect, test } from 'vitest';
import { CLI, scratchFolder, startCli } from '../../../tools/testing/index.js';
import { FIXTURES } from '../../../tools/release/fixtures.js';

const folder = scratchFolder();

test('a run finishes although nobody reads its messages', async () => {
  // Warns on stderr that it cannot use this address, before it trains.
  const env = { MLFLOW_TRACKING_URI: 'nowhere' };
  const run = join(folder, 'run');
  const { child, result } = startCli(
    ['train', 'pangrams', `--corpus=${FIXTURES}/calls.arrow`, `--out=${run}`],
    { env },
  );
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await result).code).toBe(0);
  expect((await readRun(run)).status).toBe('finished');
  expect(existsSync(join(run, '.lock'))).toBe(false);
});

test('an evaluation is written although nobody reads its tables', async () => {
  const out = join(folder, 'evaluation');
  const { child, result } = startCli([
    ...['evaluate', `--scores=${FIXTURES}/scores/tfidf.csv`],
    ...['--resamples=10', `--out=${out}`],
  ]);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await result).code).toBe(0);
  expect(readdirSync(out)).toEqual(expect.arrayContaining(['report.html', 'results.json']));
});

test('a result that stdout has no room for is an error, with no stack trace', () => {
  const limited = ['-c', 'ulimit -f 0; exec "$@" > out.json', 'bash', process.execPath, CLI];
  expect(
    spawnSync('bash', [...limited, 'runs', 'list', '--json'], { cwd: folder, encoding: 'utf8' }),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^error: Cannot write the result to standard output: .*\n$/),
  });
});
