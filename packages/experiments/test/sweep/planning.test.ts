import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from '@parlance/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../../tools/testing/index.js';
import { readSweepConfig } from '../../src/sweep/config.js';
import { shareMachine } from '../../src/sweep/local.js';
import { leaderboardCsv } from '../../src/sweep/page.js';
import { expandPoints } from '../../src/sweep/points.js';
import { batchScript } from '../../src/sweep/slurm.js';
import { leaderboardOf, rungsSoFar } from '../../src/sweep/standings.js';

const root = scratchFolder();

describe('the search space', () => {
  const sample = (settings, samples = 2000, seed = 0) =>
    expandPoints({ grid: {}, seeds: [0], random: { samples, seed, settings } });

  test('is the listed points times the grid', () => {
    expect(expandPoints({ points: [{ a: 1 }, { b: 2 }], grid: { c: ['x', 'y'] }, seeds: [0] })).toEqual([
      { a: 1, c: 'x' },
      { a: 1, c: 'y' },
      { b: 2, c: 'x' },
      { b: 2, c: 'y' },
    ]);
  });

  test('draws uniformly, or uniformly in the logarithm', () => {
    const points = sample({
      flat: { uniform: [0, 10] },
      rate: { logUniform: [1e-5, 1e-1] },
      size: { uniform: [1, 4], integer: true },
    });
    const share = (predicate) => mean(points.map((point) => Number(predicate(point))));
    expect(share(({ flat }) => flat < 2.5)).toBeCloseTo(0.25, 1);
    expect(share(({ rate }) => rate < 1e-4)).toBeCloseTo(0.25, 1);
    for (const size of [1, 4]) expect(share((point) => point.size === size)).toBeCloseTo(0.25, 1);
  });

  test('stays within any bounds', () => {
    fc.assert(
      fc.property(
        fc.double({ min: 1e-9, max: 1e6, noNaN: true }),
        fc.double({ min: 1.00001, max: 1e4, noNaN: true }),
        fc.constantFrom('uniform', 'logUniform'),
        (low, factor, kind) =>
          sample({ x: { [kind]: [low, low * factor] } }, 3).every(({ x }) => x >= low && x <= low * factor),
      ),
      { seed: 1, numRuns: 50 },
    );
  });

  test('depends on its seed alone, and has no repeats', () => {
    const settings = { x: { uniform: [0, 1] } };
    expect(sample(settings, 5)).toEqual(sample(settings, 9).slice(0, 5));
    expect(sample(settings, 5, 1)).not.toEqual(sample(settings, 5));
    expect(sample({ x: { choice: [false, null] } }, 8)).toHaveLength(2);
  });

  test('is refused when huge, or when a key is varied twice', () => {
    const grid = Object.fromEntries([...'abcdefghijkl'].map((key) => [key, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]]));
    expect(() => expandPoints({ grid, seeds: [0] })).toThrow('1000000000000 trials');
    expect(() => expandPoints({ points: [{ a: 1 }], grid: { a: [2] }, seeds: [0] })).toThrow(
      'a is varied twice',
    );
  });

  test.each([
    ['grids: {a: [1]}', 'grids'],
    ['grid: {a: []}', 'grid.a'],
    ['seeds: [1, 1]', 'seeds'],
    ['metric: test/auc', 'ranked on dev'],
    ['halving: {epochs: [3, 2]}', 'must rise'],
    ['random: {samples: 2, settings: {a: {logUniform: [0, 1]}}}', 'above 0'],
    ['random: {samples: 2, settings: {a: {uniform: [2, 1]}}}', 'low first'],
    ['random: {samples: 2, settings: {a: {}}}', 'one of choice'],
  ])('%s is refused', async (line, expected) => {
    writeFileSync(join(root, 'bad.yaml'), `recipe: x\n${line}`);
    await expect(readSweepConfig(join(root, 'bad.yaml'))).rejects.toThrow(expected);
  });
});

describe('standings', () => {
  const plan = {
    points: ['=a', 'b', 'c'].map((name) => ({ settings: { name } })),
    seeds: [5, 6],
    rungs: [{ points: 3, untilEpoch: 1 }, { points: 2 }],
  };
  const paused = (...scores) => ({ scores, isFinished: false });
  const finished = (...scores) => ({ scores, isFinished: true });
  const failed = { scores: [], isFinished: false, failure: 'out of memory' };
  const indices = (trials) => trials.map((trial) => trial.index);

  test('a rung waits for all its trials', () => {
    const rungs = rungsSoFar(plan, [paused(0.9), paused(0.9), paused(0.1), paused(), failed, paused(0.5)]);
    expect(rungs.map(({ due }) => indices(due))).toEqual([[3]]);
  });

  test('promotes whole points by their mean, and asks nothing more of failed or finished trials', () => {
    const rungs = rungsSoFar(plan, [
      paused(0.9),
      paused(0.1),
      finished(0.6),
      paused(0.6),
      failed,
      paused(0.7),
    ]);
    expect([indices(rungs[1].runs), indices(rungs[1].due)]).toEqual([
      [2, 3, 4, 5],
      [3, 5],
    ]);
  });

  test('ranks later rungs first, with the mean and sample deviation', () => {
    const results = [
      paused(0.55),
      paused(0.55),
      finished(0.6),
      finished(0.6, 0.8),
      failed,
      finished(0.7, 0.5),
    ];
    const rows = leaderboardOf(plan, results);
    expect(rows).toMatchObject([
      {
        rank: 1,
        point: 1,
        rung: 1,
        mean: expect.closeTo(0.7),
        deviation: expect.closeTo(Math.sqrt(0.02), 9),
      },
      { rank: 2, point: 2, rung: 1, mean: 0.5, deviation: null },
      { rank: 3, point: 0, rung: 0, mean: 0.55, deviation: 0 },
    ]);
    expect(leaderboardCsv(plan, rows).split('\n')[3]).toBe("3,0,0,0.55,0,2,'=a");
    expect(leaderboardOf({ ...plan, lowerIsBetter: true }, results).map((row) => row.point)).toEqual([
      1, 0, 2,
    ]);
  });
});

test('jobs divide the cores or the GPUs', () => {
  expect(shareMachine({ cores: 8, gpus: [], jobs: 3 })).toEqual(Array(3).fill({ threads: 2 }));
  expect(shareMachine({ cores: 8, gpus: ['2', '5'] })).toEqual([
    { threads: 4, env: { CUDA_VISIBLE_DEVICES: '2' } },
    { threads: 4, env: { CUDA_VISIBLE_DEVICES: '5' } },
  ]);
  expect(shareMachine({ cores: 1, gpus: ['0'], jobs: 2 })[1]).toEqual({
    threads: 1,
    env: { CUDA_VISIBLE_DEVICES: '0', TF_FORCE_GPU_ALLOW_GROWTH: 'true' },
  });
});

test("a run's workers each get a GPU and a share of the cores", () => {
  expect(shareMachine({ cores: 8, gpus: ['a', 'b', 'c', 'd', 'e'], workers: 2 })).toEqual([
    { threads: 2, env: { CUDA_VISIBLE_DEVICES: 'a,b' } },
    { threads: 2, env: { CUDA_VISIBLE_DEVICES: 'c,d' } },
  ]);
  expect(() => shareMachine({ cores: 8, gpus: ['a'], workers: 2 })).toThrow('needs a GPU of its own');
});

test('a path stays text in the batch script', () => {
  const folder = `/it's "$(echo no)" \`x\`\n*`;
  const script = batchScript({ folder }, { setup: [] }, { command: ['printf', '%s\\0'] });
  const { stdout } = spawnSync('bash', ['-c', script, 'trial.sh', '1', '1000'], {
    env: { PATH: process.env.PATH, SLURM_ARRAY_TASK_ID: '7' },
    encoding: 'utf8',
  });
  expect(stdout.split('\0')).toEqual(expect.arrayContaining([`--out=${folder}`, '--rung=1', '--index=1007']));
});
