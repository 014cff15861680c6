import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readSettingsFile } from '@parlance/core';
import { openCorpus, writeCorpus } from '@parlance/data';
import { readRun } from '@parlance/tracking';
import { beforeAll, expect, test, vi } from 'vitest';
import { scratchFolder } from '../../../../tools/testing/index.js';
import { cancelSweep, openSweep, runSweepLocally, submitSweep, sweepStatus } from '../../src/sweep/index.js';

const root = scratchFolder();
const command = [process.execPath, fileURLToPath(new URL('fixtures/trainer.mjs', import.meta.url))];
const corpus = join(root, 'corpus.arrow');
let corpusHash;
const planOf = (recipes, rungs = [{ points: recipes.length }]) => ({
  search: {},
  corpus,
  corpusHash,
  metric: 'dev/auc',
  lowerIsBetter: false,
  seeds: [0],
  points: recipes.map((recipe, point) => ({ settings: { name: `<b>${point}` }, recipe })),
  rungs,
});
const callsOf = ({ folder }) => readFileSync(join(folder, 'calls'), 'utf8').trim().split('\n');
const statesOf = ({ trials }) => trials.map((trial) => trial.state);
const untilCalled = (sweep) => vi.waitFor(() => callsOf(sweep), { timeout: 60_000 });

beforeAll(async () => {
  vi.stubEnv('MLFLOW_TRACKING_URI', '');
  await writeCorpus(corpus, [{ id: 'a', utterances: ['hello'] }]);
  const opened = await openCorpus(corpus);
  corpusHash = opened.hash();
  await opened.close();
});

test('halving stops weak points, a failure stops nothing, and a second go does only what is left', async () => {
  const recipes = [
    { early: 0.6, late: 0.99 },
    { early: 0.7, late: 0.8 },
    { early: 0.75, late: 0.85 },
  ];
  const sweep = await openSweep(
    join(root, 'halving'),
    planOf(recipes, [{ points: 3, untilEpoch: 2 }, { points: 1 }]),
  );
  writeFileSync(join(sweep.folder, 'fail-trial-002'), '');
  const first = await runSweepLocally(sweep, { command, jobs: 2 });
  expect(statesOf(first)).toEqual(['halted', 'finished', 'failed']);
  expect(first.trials[2].failure).toBe('The loss is not finite.');
  expect(readFileSync(first.trials[2].log, 'utf8')).toContain('not finite');
  expect(callsOf(sweep).sort()).toEqual(['trial-000 2', 'trial-001 2', 'trial-001 end', 'trial-002 2']);
  const page = readFileSync(join(sweep.folder, 'report.html'), 'utf8');
  expect(page).toMatch(/&lt;b&gt;1.*<svg.*Failed trials/s);
  expect(page).not.toContain('<b>');

  rmSync(join(sweep.folder, 'fail-trial-002'));
  const second = await runSweepLocally(sweep, { command });
  expect(callsOf(sweep).slice(4)).toEqual(['trial-002 2', 'trial-002 end']);
  // As if nothing had failed.
  expect(second.leaderboard.map(({ point, mean }) => [point, mean])).toEqual([
    [2, 0.85],
    [1, 0.7],
    [0, 0.6],
  ]);
  expect(await readSettingsFile(join(sweep.folder, 'best.yaml'))).toEqual(recipes[2]);
  expect(await readRun(sweep.folder)).toMatchObject({
    kind: 'sweep',
    status: 'finished',
    summary: { 'dev/auc': 0.85 },
  });
});

test('an abort ends the child and records no failure', async () => {
  const sweep = await openSweep(join(root, 'abort'), planOf([{ late: 1 }, { late: 2 }]));
  writeFileSync(join(sweep.folder, 'wait'), '');
  const abort = new AbortController();
  const running = runSweepLocally(sweep, { command, signal: abort.signal });
  await untilCalled(sweep);
  expect(statesOf(await sweepStatus(sweep))).toEqual(['running', 'pending']);
  await expect(openSweep(sweep.folder, sweep.plan, { force: true })).rejects.toThrow('is running');
  abort.abort();
  await expect(running).rejects.toThrow('aborted');
  expect(statesOf(await sweepStatus(sweep))).toEqual(['pending', 'pending']);
  expect((await readRun(sweep.folder)).status).toBe('stopped');
});

test('a child that outlived a killed sweep is waited for', async () => {
  const sweep = await openSweep(join(root, 'orphan'), planOf([{ late: 1 }]));
  writeFileSync(join(sweep.folder, 'wait'), '');
  writeFileSync(join(root, 'orphan.json'), '{"late": 1}');
  spawn(command[0], [
    command[1],
    'train',
    join(root, 'orphan.json'),
    '--seed=0',
    `--out=${sweep.folder}/trials/trial-000`,
  ]);
  await untilCalled(sweep);
  const running = runSweepLocally(sweep, { command });
  await vi.waitFor(() => expect(existsSync(join(sweep.folder, 'recipes/trial-000.yaml'))).toBe(true), {
    timeout: 60_000,
  });
  rmSync(join(sweep.folder, 'wait'));
  expect(statesOf(await running)).toEqual(['finished']);
});

test('another plan needs force, which never touches a folder that is not a sweep', async () => {
  const folder = join(root, 'changed');
  await openSweep(folder, planOf([{ late: 1 }]));
  await expect(openSweep(folder, planOf([{ late: 2 }]))).rejects.toThrow('point.0.late was 1 and is now 2');
  writeFileSync(join(folder, 'notes.txt'), '');
  mkdirSync(join(folder, 'trials'));
  await openSweep(folder, planOf([{ late: 2 }]), { force: true });
  expect(['notes.txt', 'trials'].map((name) => existsSync(join(folder, name)))).toEqual([true, false]);
  await expect(openSweep(root, planOf([]), { force: true })).rejects.toThrow('is not a sweep');
});

test('a run starts workers of its own even under srun, and a damaged result or plan blocks nothing', async () => {
  const plan = planOf([{ early: 0.6, late: 0.7 }]);
  const sweep = await openSweep(join(root, 'workers'), plan);
  mkdirSync(join(sweep.folder, 'results'));
  writeFileSync(join(sweep.folder, 'results/trial-000.json'), '');
  const status = await runSweepLocally(sweep, { command, workers: 3, env: { SLURM_STEP_NODELIST: 'n1' } });
  expect([statesOf(status), readFileSync(join(sweep.folder, 'workers'), 'utf8')]).toEqual([
    ['finished'],
    '3 undefined',
  ]);
  writeFileSync(join(sweep.folder, 'sweep.json'), '');
  expect(statesOf(await sweepStatus(await openSweep(sweep.folder, plan, { force: true })))).toEqual([
    'pending',
  ]);
});

test('jobs that another cluster took are found and cancelled there', async () => {
  // A second cluster needs Slurm's accounting database, so scripts stand in for the clients.
  const bin = join(root, 'bin');
  const log = join(bin, 'log');
  mkdirSync(bin);
  const answers = {
    sbatch: `echo "4$(wc -l < '${log}');far"`,
    squeue: `[ "$1" = --clusters=far ] && printf 'CLUSTER: far\\n41|41_0|PENDING|None\\n42|42_0|PENDING|Dependency\\n'; true`,
    scancel: '',
  };
  for (const [name, answer] of Object.entries(answers))
    writeFileSync(join(bin, name), `#!/bin/sh\necho ${name} "$@" >> '${log}'\n${answer}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  const slurm = { options: ['--clusters=near,far'], setup: [] };
  const plan = { ...planOf([{}, {}], [{ points: 2, untilEpoch: 1 }, { points: 1 }]), slurm };
  const sweep = await openSweep(join(root, 'far'), plan);

  expect(await submitSweep(sweep, slurm, { command })).toEqual(['41', '42']);
  await expect(submitSweep(sweep, slurm, { command })).rejects.toThrow('still has 2 tasks');
  expect(await cancelSweep(sweep)).toBe(2);
  const calls = readFileSync(log, 'utf8').trim().split('\n');
  expect(calls[1]).toContain('--dependency=afterany:41 --clusters=far ');
  expect(calls.slice(-2)).toEqual(['scancel --clusters=far 42', 'scancel --clusters=far 41']);
});
