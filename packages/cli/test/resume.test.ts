// Stops the real `parlance train` in every way, and compares the model that --resume gives with an unbroken run's.
// PARLANCE_TEST_KILLS sets the number of kill -9s for each architecture.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Random, range } from '@parlance/core';
import { openCorpus } from '@parlance/data';
import { loadEngine } from '@parlance/engine';
import { readMetrics, readRun } from '@parlance/tracking';
import { loadRecipe, train as trainHere } from '@parlance/train';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { CLI, runCli, scratchFolder, startCli } from '../../../tools/testing/index.js';
import { TINY_RECIPES, writeTinyCorpus, writeTinyRecipe } from '../../../tools/testing/tiny-training.js';

const KILLS = Number(process.env.PARLANCE_TEST_KILLS ?? 1);
const OFTEN = { timeout: 200_000, interval: 5 };

const root = scratchFolder();
const corpus = join(root, 'corpus.arrow');
const children = [];
beforeAll(() => writeTinyCorpus(corpus));
afterAll(() => children.forEach((child) => child.kill('SIGKILL')));

const checkpointsOf = (run) =>
  existsSync(join(run, 'checkpoints'))
    ? readdirSync(join(run, 'checkpoints'))
        .filter((name) => name.startsWith('checkpoint-'))
        .sort()
        .map((name) => join(run, 'checkpoints', name))
    : [];

async function outcomeOf(run) {
  const weights = readFileSync(join(run, 'model/weights.safetensors'));
  const { status, summary } = await readRun(run);
  const curves = (await readMetrics(run)).map(({ step, values }) => ({ step, values }));
  return { weights: createHash('sha256').update(weights).digest('hex'), status, summary, curves };
}

describe.each(Object.keys(TINY_RECIPES))('%s', (architecture) => {
  const recipe = join(root, `${architecture}.yaml`);
  const train = (run, ...more) => [
    'train',
    recipe,
    `--corpus=${corpus}`,
    `--out=${run}`,
    '--threads=1',
    '--resume',
    ...more,
  ];
  let unbroken, duration, savedAt;

  async function expectSameAfterResume(run) {
    const { code, stderr } = await runCli(train(run));
    expect(code, stderr).toBe(0);
    expect(await outcomeOf(run)).toEqual(unbroken);
    expect(readdirSync(run, { recursive: true }).filter((name) => /\.tmp|\.lock$/.test(name))).toEqual([]);
    return stderr;
  }

  /** Starts training and returns once it has saved a checkpoint of its own. */
  async function startTraining(run) {
    const before = checkpointsOf(run).at(-1);
    const started = startCli(train(run));
    children.push(started.child);
    let hasEnded = false;
    void started.result.then(() => (hasEnded = true));
    await vi.waitUntil(() => hasEnded || checkpointsOf(run).at(-1) !== before, OFTEN);
    return started;
  }

  beforeAll(async () => {
    // A checkpoint after every step, so that many kills land in the middle of a write.
    await writeTinyRecipe(recipe, architecture, { checkpointSeconds: 0 });
    const run = join(root, architecture);
    const start = performance.now();
    const { result } = await startTraining(run);
    savedAt = performance.now() - start;
    const { code, stderr } = await result;
    duration = performance.now() - start;
    expect(code, stderr).toBe(0);
    unbroken = await outcomeOf(run);
  });

  test.each(range(KILLS))('kill -9 number %i changes no bit', async (kill) => {
    const random = new Random(0, architecture, kill);
    // Most fall after the first checkpoint. Every fourth falls while the run is starting.
    const isEarly = kill % 4 === 3;
    for (let delay = random.uniform() * (isEarly ? savedAt : duration - savedAt); ; delay *= 0.7) {
      const run = join(root, `${architecture}-${kill}-${delay}`);
      const { child, result } = isEarly ? startCli(train(run)) : await startTraining(run);
      setTimeout(() => child.kill('SIGKILL'), delay);
      const { code, stderr } = await result;
      // It was quicker than the unbroken run, and finished first.
      if (code === 0) continue;
      expect(child.signalCode, stderr).toBe('SIGKILL');
      const resumed = await expectSameAfterResume(run);
      if (KILLS > 1)
        console.log(`${architecture}, kill ${kill}: ${/Resuming.*/.exec(resumed) ?? 'Starting again.'}`);
      return;
    }
  });

  test('an abort in mid-epoch or while scoring dev saves that very step, and no step leaks a tensor', async () => {
    vi.stubEnv('MLFLOW_TRACKING_URI', '');
    const { tf } = await loadEngine({ threads: 1 });
    const rarelySaved = await loadRecipe(recipe, { set: ['training.checkpointSeconds=3600'] });
    const opened = await openCorpus(corpus);
    const options = { corpus: opened, out: join(root, `${architecture}-aborted`), threads: 1, resume: true };
    const [messages, tensors] = [[], []];
    let step = 0;
    const trainUntil = (isTime) => {
      const abort = new AbortController();
      const onProgress = ({ task, done }) => {
        if (task === 'training') step = done;
        if (isTime(task)) abort.abort();
      };
      const onMessage = (message) => {
        messages.push(message);
        // Within an epoch, each step's result is a tensor until it is read.
        if (message.startsWith('epoch ')) tensors.push(tf.memory().numTensors);
      };
      return trainHere(rarelySaved, { ...options, signal: abort.signal, onProgress, onMessage });
    };
    await expect(trainUntil(() => step === 3)).rejects.toThrow('aborted');
    await expect(trainUntil((task) => task === 'scoring dev')).rejects.toThrow('aborted');
    const epochSteps = step;
    await trainUntil(() => false).finally(() => opened.close());
    expect(messages.filter((message) => message.startsWith('Resuming'))).toEqual(
      [3, epochSteps].map((saved) => `Resuming after step ${saved}.`),
    );
    expect(await outcomeOf(options.out)).toEqual(unbroken);
    expect(step).toBeGreaterThan(3 * epochSteps);
    expect(tensors).toEqual(Array(TINY_RECIPES[architecture].training.epochs).fill(tensors[0]));
  });

  test.runIf(architecture === 'adhominem')(
    'signals, a second writer, a change, a full disk and a torn checkpoint lose nothing',
    async () => {
      const run = join(root, 'troubled');
      for (const [signal, exitCode] of [
        ['SIGINT', 130],
        ['SIGTERM', 143],
      ]) {
        const { child, result } = await startTraining(run);
        if (signal === 'SIGINT') {
          child.kill('SIGSTOP');
          expect(await runCli(train(run))).toMatchObject({
            code: 2,
            stderr: expect.stringContaining('Another process is writing'),
          });
        }
        child.kill(signal);
        child.kill('SIGCONT');
        expect((await result).code).toBe(exitCode);
        expect((await readRun(run)).status).toBe('stopped');
      }

      const changed = await runCli(train(run, '--set=optimiser.learningRate=0.5'));
      expect(changed).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/optimiser.learningRate was .* and is now 0.5/),
      });

      const other = join(root, 'other.arrow');
      await writeTinyCorpus(other, 2);
      expect(await runCli(train(run).with(2, `--corpus=${other}`))).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('the corpus has changed'),
      });

      // A limit on the size of files fails a write halfway, as a full disk does, and needs no root.
      const saved = checkpointsOf(run);
      const { size } = statSync(saved[1]);
      const limit = ['-c', `ulimit -f ${Math.floor(size / 2048)}; exec "$@"`, 'bash', process.execPath, CLI];
      const full = spawnSync('bash', [...limit, ...train(run)], {
        encoding: 'utf8',
        env: { ...process.env, MLFLOW_TRACKING_URI: '' },
      });
      expect(full).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('Earlier checkpoints are intact'),
      });
      expect(checkpointsOf(run)).toEqual(saved);

      truncateSync(saved[1], size - 1);
      expect(await expectSameAfterResume(run)).toMatch(/damaged checkpoint.*Resuming after step [1-9]/s);
    },
  );
});
