import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { readSettingsFile } from '@parlance/core';
import fc from 'fast-check';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { compareRuns, findRuns, logReport, openRun, readMetrics, readRun } from '../src/index.js';

const root = scratchFolder();
let count = 0;
const fresh = () => join(root, `run${count++}`);
const given = {
  recipe: { encoder: { kind: 'x', sizes: [1, 2] }, losses: [{ weight: 1 }] },
  seed: 3,
  corpusHash: 'a'.repeat(64),
  environment: { device: 'cpu', precision: 'float32', threads: 1 },
};
const pointsIn = async (folder) =>
  (await readMetrics(folder)).flatMap(({ step, values }) =>
    Object.entries(values).map((pair) => [step, ...pair]),
  );

beforeAll(() => void vi.stubEnv('MLFLOW_TRACKING_URI', ''));

test('a run records what it was given and how it ended', async () => {
  const folder = fresh();
  const run = await openRun(folder, given);
  expect((await readRun(folder)).status).toBe('running');
  run.logMetrics(1, { loss: 0.5, odd: NaN });
  await run.finish({ 'dev/auc': 0.9, far: -Infinity });
  expect(await readRun(folder)).toMatchObject({
    ...given,
    status: 'finished',
    summary: { 'dev/auc': 0.9, far: -Infinity },
    versions: { node: process.versions.node },
  });
  expect(await readSettingsFile(join(folder, 'recipe.yaml'))).toEqual(given.recipe);
  expect(await pointsIn(folder)).toEqual([
    [1, 'loss', 0.5],
    [1, 'odd', NaN],
  ]);
  expect(readdirSync(folder).sort()).toEqual(['metrics.jsonl', 'recipe.yaml', 'run.json', 'system.jsonl']);
});

test.skipIf(!existsSync('.git'))('a run records the commit', async () => {
  const run = await openRun(fresh(), given);
  await run.finish({});
  const head = execFileSync('git', ['rev-parse', 'HEAD'], { encoding: 'utf8' }).trim();
  expect((await readRun(run.folder)).git.commit).toBe(head);
});

test('a failure keeps its message, and an abort reads as stopped', async () => {
  const failed = await openRun(fresh(), given);
  await failed.fail(new Error('loss is NaN'));
  expect(await readRun(failed.folder)).toMatchObject({ status: 'failed', error: 'loss is NaN' });
  const stopped = await openRun(fresh(), { ...given, signal: AbortSignal.abort() });
  await stopped.fail(new Error('aborted'));
  expect((await readRun(stopped.folder)).status).toBe('stopped');
});

describe('resuming', () => {
  test('names each change of recipe, seed and corpus, and leaves the run as it was', async () => {
    const folder = fresh();
    await (await openRun(folder, given)).pause({});
    const recipe = { ...given.recipe, losses: [{ weight: 2 }], extra: true };
    await expect(
      openRun(folder, { recipe, seed: 4, corpusHash: 'b'.repeat(64), resume: true }),
    ).rejects.toThrow(
      /losses.0.weight was 1 and is now 2; extra was unset and is now true; the seed was 3 and is now 4; the corpus has changed/,
    );
    const again = await openRun(folder, { ...given, resume: true });
    expect(again.previous.status).toBe('paused');
    await again.finish({});
  });

  test('warns of another thread count and records both', async () => {
    const folder = fresh();
    await (await openRun(folder, given)).pause({});
    const onWarning = vi.fn();
    const environment = { ...given.environment, threads: 2 };
    await (await openRun(folder, { ...given, environment, resume: true, onWarning })).finish({});
    expect(onWarning).toHaveBeenCalledWith(expect.stringContaining('threads was 1 and is now 2'));
    expect(await readRun(folder)).toMatchObject({
      environment,
      resumes: [{ previousEnvironment: given.environment }],
    });
  });

  test('gives each point once, wherever the log was torn and the replay starts', async () => {
    const train = async (folder, from) => {
      const run = await openRun(folder, { ...given, resume: true });
      for (let step = from; step < 4; step++) {
        run.logMetrics(step, { é: step });
        run.logMetrics(step, { b: -step });
      }
      await run.finish({});
    };
    await fc.assert(
      fc.asyncProperty(fc.nat(600), fc.nat(3), async (cut, replayed) => {
        const folder = fresh();
        await train(folder, 0);
        const whole = await pointsIn(folder);
        const path = join(folder, 'metrics.jsonl');
        writeFileSync(path, readFileSync(path).subarray(0, cut));
        await train(folder, Math.max(0, ((await readMetrics(folder)).at(-1)?.step ?? 0) - replayed));
        expect(await pointsIn(folder)).toEqual(whole);
        expect(whole).toHaveLength(8);
      }),
      { seed: 1, numRuns: 12 },
    );
  });

  test('takes over from a dead process and clears its unfinished writes', async () => {
    const folder = fresh();
    await (await openRun(folder, given)).pause({});
    const path = join(folder, 'run.json');
    writeFileSync(path, readFileSync(path, 'utf8').replace('"paused"', '"running"'));
    writeFileSync(join(folder, '.lock'), `${hostname()}\n${spawnSync('true').pid}\n`);
    mkdirSync(join(folder, '.model.0a1b2c3d.tmp'));
    expect((await readRun(folder)).status).toBe('stopped');
    await (await openRun(folder, { ...given, resume: true })).finish({});
    expect(readdirSync(folder).filter((name) => name.startsWith('.'))).toEqual([]);
  });
});

describe('an existing folder', () => {
  test('has one writer', async () => {
    const run = await openRun(fresh(), given);
    for (const flag of ['resume', 'force']) {
      await expect(openRun(run.folder, { ...given, [flag]: true })).rejects.toThrow(
        'Another process is writing',
      );
    }
    await run.finish({});
  });

  test('is replaced only by force, which keeps files that the run did not write', async () => {
    const first = await openRun(fresh(), given);
    first.logMetrics(1, { loss: 1 });
    mkdirSync(first.checkpointFolder);
    await first.finish({});
    const { id } = await readRun(first.folder);
    writeFileSync(join(first.folder, 'notes.txt'), 'mine');
    await expect(openRun(first.folder, given)).rejects.toThrow('--resume to continue it, or --force');
    await (await openRun(first.folder, { ...given, force: true })).finish({});
    expect((await readRun(first.folder)).id).not.toBe(id);
    expect(await pointsIn(first.folder)).toEqual([]);
    expect(existsSync(first.checkpointFolder)).toBe(false);
    expect(readFileSync(join(first.folder, 'notes.txt'), 'utf8')).toBe('mine');
  });

  test.each(['thesis.tex', 'run.json'])('that holds only %s is not a run, even by force', async (name) => {
    const folder = fresh();
    mkdirSync(join(folder, 'model'), { recursive: true });
    writeFileSync(join(folder, name), '{}');
    await expect(openRun(folder, { ...given, force: true })).rejects.toThrow('is not a run');
    expect(readdirSync(folder).sort()).toEqual(['model', name]);
  });

  test.each(['', '{"format":"parlance-run","version":1}'])(
    'whose run.json is damaged to "%s" is resumed with a warning, or replaced',
    async (content) => {
      const first = await openRun(fresh(), given);
      first.logMetrics(1, { loss: 1 });
      await first.pause({});
      const open = (options) => {
        writeFileSync(join(first.folder, 'run.json'), content);
        return openRun(first.folder, { ...given, ...options });
      };
      await expect(open({})).rejects.toThrow('--resume to continue it, or --force');
      await expect(readRun(first.folder)).rejects.toThrow(/is damaged.*--resume or --force/);
      await expect(open({ resume: true, recipe: { name: 'other' } })).rejects.toThrow('Cannot resume');
      const onWarning = vi.fn();
      await (await open({ resume: true, onWarning })).finish({});
      expect(onWarning).toHaveBeenCalledWith(expect.stringContaining('the seed and the corpus'));
      expect(await pointsIn(first.folder)).toHaveLength(1);
      await (await open({ force: true })).finish({});
      expect(await pointsIn(first.folder)).toEqual([]);
    },
  );

  test("whose run.json is empty and that holds no recipe keeps its files, and a sweep's record is rewritten", async () => {
    const folder = fresh();
    mkdirSync(join(folder, 'model'), { recursive: true });
    writeFileSync(join(folder, 'run.json'), '');
    await expect(openRun(folder, { ...given, force: true })).rejects.toThrow('is not a training run');
    await logReport(folder, { kind: 'sweep', settings: {}, status: 'running' });
    expect((await readRun(folder)).kind).toBe('sweep');
  });

  test('from a later release is refused', async () => {
    const folder = fresh();
    mkdirSync(folder);
    writeFileSync(join(folder, 'run.json'), '{"format":"parlance-run","version":2}');
    await expect(readRun(folder)).rejects.toThrow('Upgrade Parlance');
  });
});

test('runs are found under a sweep and compared by what differs', async () => {
  const folder = fresh();
  await logReport(folder, { kind: 'sweep', settings: {}, status: 'running' });
  await (await openRun(join(folder, 'trials/a'), given)).finish({ auc: 0.7 });
  await (await openRun(join(folder, 'trials/b'), { ...given, seed: 4 })).finish({ auc: 0.8, eer: 0.2 });
  mkdirSync(join(folder, 'broken'));
  appendFileSync(join(folder, 'broken/run.json'), '{');
  const onWarning = vi.fn();
  const runs = await findRuns(folder, { onWarning });
  expect(runs.map((run) => run.kind)).toEqual(['sweep', 'train', 'train']);
  expect(onWarning).toHaveBeenCalledWith(expect.stringContaining('is damaged'));
  const { settings, metrics } = compareRuns(runs.slice(1));
  expect(settings).toEqual({ seed: [3, 4] });
  expect(metrics).toEqual({ auc: [0.7, 0.8], eer: [null, 0.2] });
  await expect(openRun(folder, { ...given, force: true })).rejects.toThrow('holds a sweep');
});
