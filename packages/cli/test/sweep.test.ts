import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { planSweep, readSweepConfig } from '@parlance/experiments';
import { readRun } from '@parlance/tracking';
import { builtInRecipes, loadRecipe } from '@parlance/train';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cliJson, runCli, scratchFolder } from '../../../tools/testing/index.js';
import { CAN_RUN_SLURM, SlurmCluster } from '../../../tools/testing/slurm-cluster.js';
import { writeTinyCorpus, writeTinyRecipe } from '../../../tools/testing/tiny-training.js';

const root = scratchFolder();
const [corpus, config] = [join(root, 'corpus.arrow'), join(root, 'sweep.yaml')];
let local;

beforeAll(async () => {
  await writeTinyCorpus(corpus);
  await writeTinyRecipe(join(root, 'tiny.yaml'), 'adhominem', { epochs: 2 });
  writeFileSync(
    config,
    'recipe: tiny.yaml\ncorpus: corpus.arrow\ngrid: {optimiser.learningRate: [0.00001, 0.03]}\nhalving: {epochs: [1]}',
  );
  local = await cliJson(['sweep', config, '--out', join(root, 'local'), '--jobs=2', '--threads=1']);
});

test('a sweep trains the better point to the end, and writes out its recipe', async () => {
  const [winner, loser] = local.leaderboard.map(({ trials }) => local.trials[trials[0].index]);
  expect([winner.state, loser.state]).toEqual(['finished', 'halted']);
  expect(winner.scores[0]).toBeGreaterThan(loser.scores[0]);
  expect(await loadRecipe(local.bestRecipe)).toEqual(await loadRecipe(join(local.bestRun, 'recipe.yaml')));
  expect(existsSync(join(local.bestRun, 'model/model.json'))).toBe(true);
  expect(readFileSync(local.page, 'utf8')).toMatch(/<svg.*optimiser\.learningRate/s);
});

test('a bad value is refused before anything is written', async () => {
  const out = join(root, 'refused');
  const { code, stderr } = await runCli(['sweep', config, '--out', out, '--set', 'encoder.wordz=3']);
  expect([code, existsSync(out)]).toEqual([2, false]);
  expect(stderr).toMatch(/cannot try optimiser.learningRate=0.00001.*wordz/);
});

test.each([
  [{ recipe: 'tfidf', grid: {} }, [], 'trains in epochs'],
  [{ halving: { epochs: [2], keep: 0.5 } }, [], 'below training.epochs, which is 2'],
  [{}, ['optimiser={beta1: 0}'], 'varies optimiser.learningRate'],
])('%j with --set %j is refused', async (changes, set, expected) => {
  await expect(planSweep({ ...(await readSweepConfig(config)), ...changes }, { set })).rejects.toThrow(
    expected,
  );
});

// Trials train from the recipe as the plan resolved it.
test.each(builtInRecipes())('%s, once resolved, resolves to itself', async (name) => {
  const recipe = await loadRecipe(name);
  expect(await loadRecipe(JSON.parse(JSON.stringify(recipe)))).toEqual(recipe);
});

test('the example sweep has the seven runs of the open-set table', async () => {
  const { points } = await planSweep({ ...(await readSweepConfig('examples/sweeps/open-set.yaml')), corpus });
  const rows = points.map(({ recipe: { encoder } }) =>
    [encoder.characters, encoder.words, encoder.hopLength, encoder.trainWordVectors].join(' '),
  );
  expect(rows).toEqual([
    '150 15000 25 true',
    '150 5000 25 true',
    '150 50000 25 true',
    '150 15000 30 true',
    '750 15000 25 true',
    '150 15000 25 false',
    '150 5000 25 false',
  ]);
});

describe.skipIf(!CAN_RUN_SLURM)('real Slurm daemons', () => {
  const cluster = new SlurmCluster(join(root, 'cluster'));
  // A user's standing filters, which must hide nothing.
  const options = { env: { ...cluster.env, SQUEUE_STATES: 'RUNNING', SCANCEL_NAME: 'another' } };
  const out = join(root, 'on slurm');
  const submit = ['sweep', config, '--out', out, '--executor=slurm'];
  beforeAll(() => cluster.start());
  afterAll(() => cluster.stop());

  test('take the settings, cancel, and then give the same leaderboard as this machine', async () => {
    cluster.run('scontrol', 'update', 'PartitionName=short', 'State=DOWN');
    const { jobs } = await cliJson(
      [...submit, '--partition=short', '--memory=1500M', '--time=20', '--workers=2'],
      options,
    );
    const queued = cluster
      .run('squeue', '--noheader', '--sort=i', '--format=%K %m %l %c %E')
      .trim()
      .split('\n');
    expect(queued).toEqual([
      '0-1 1500M 20:00 2 (null)',
      `0 1500M 20:00 2 afterany:${jobs[0]}_*(unfulfilled)`,
    ]);
    expect(await runCli(submit, options)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('still has 3 tasks'),
    });
    expect(await cliJson(['sweep', '--out', out, '--cancel'], options)).toEqual({ cancelled: 3 });

    cluster.run('scontrol', 'update', 'PartitionName=short', 'State=UP');
    const { leaderboard } = await cliJson([...submit, '--wait'], options);
    expect(leaderboard).toEqual(local.leaderboard);
  });

  test("make srun's tasks the workers of one run, with one result", async () => {
    const args = [
      'train',
      join(local.bestRun, 'recipe.yaml'),
      '--corpus',
      corpus,
      '--out',
      join(root, 'srun'),
    ];
    const prefix = [join(cluster.folder, 'bin/srun'), '--ntasks=2', '--cpus-per-task=1'];
    const { folder, metrics } = await cliJson(args, { ...options, prefix });
    expect((await readRun(folder)).environment).toMatchObject({ workers: 2, threads: 1 });
    expect(metrics['dev/auc']).toBeCloseTo(local.leaderboard[0].mean, 2);
  });
});
