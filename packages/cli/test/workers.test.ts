// Trains with several real processes. One fusion holds every kind of member, so that few have to be started.
import { cpSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeSettingsFile } from '@parlance/core';
import { readSafetensors } from '@parlance/models/internal';
import { readMetrics, readRun } from '@parlance/tracking';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { runCli, scratchFolder, startCli } from '../../../tools/testing/index.js';
import { TINY_RECIPES, writeTinyCorpus } from '../../../tools/testing/tiny-training.js';
import { CAN_MAKE_MACHINES, TwoMachines } from '../../../tools/testing/two-machines.js';
import { expectClose } from '../../train/test/arrays.js';

const OFTEN = { timeout: 200_000, interval: 10 };
const NEURAL_MEMBERS = ['member2', 'member3', 'member4'];

const root = scratchFolder();
const [corpus, fusion, endless] = ['corpus.arrow', 'fusion.yaml', 'endless.yaml'].map((name) =>
  join(root, name),
);
const children = [];
const machines = new TwoMachines();

const train = (recipe, run, ...more) => [
  'train',
  recipe,
  `--corpus=${corpus}`,
  `--out=${join(root, run)}`,
  '--threads=1',
  ...more,
];
const checkpointsOf = (run, member = '') => {
  const folder = join(root, run, 'checkpoints', member);
  const names = existsSync(folder)
    ? readdirSync(folder).filter((name) => name.startsWith('checkpoint-'))
    : [];
  return names.sort().map((name) => join(folder, name));
};
const statesOf = (run) =>
  Promise.all(
    NEURAL_MEMBERS.map(async (member) => (await readSafetensors(checkpointsOf(run, member).at(-1))).weights),
  );
const lossesOf = async (run) =>
  (await readMetrics(join(root, run))).flatMap(({ values }) =>
    Object.entries(values).filter(([name]) => name.endsWith('train/loss')),
  );

function start(args, options) {
  const started = startCli(args, options);
  children.push(started.child);
  return started;
}

async function succeed(args) {
  const result = await runCli(args);
  expect(result.code, result.stderr).toBe(0);
  return result;
}

async function expectSameWithinRounding(run, other) {
  const [states, wanted] = [await statesOf(run), await statesOf(other)];
  states.forEach((state, member) => expectClose(state, wanted[member], 2e-3, 1e-5));
}

beforeAll(async () => {
  await writeTinyCorpus(corpus);
  const { adhominem, luar } = TINY_RECIPES;
  // Adam would magnify rounding where a gradient is zero, if epsilon did not outweigh it.
  const short = ({ optimiser, ...recipe }, training) => ({
    ...recipe,
    optimiser: { ...optimiser, epsilon: 1e-3 },
    training: { epochs: 1, precision: 'float32', ...training },
  });
  const plugin = {
    plugins: [resolve('packages/cli/test/fixtures/letters-plugin.js')],
    encoder: { kind: 'plugin', name: 'letters' },
    sampler: { kind: 'speakers', speakers: 9 },
    losses: { supcon: { temperature: 0.1 }, bce: {} },
  };
  const members = [
    { extends: 'tfidf' },
    short({ ...adhominem, sampler: { kind: 'pairs', pairs: 12 } }, { epochs: 2, checkpointSeconds: 0 }),
    // Worker 0 gets two chunks, and worker 1 a single one.
    short(
      { ...luar, sampler: { kind: 'speakers', speakers: 13 }, normalisation: 'machine' },
      { chunkSize: 12 },
    ),
    short(plugin),
  ];
  await writeSettingsFile(fusion, { members, normalisation: 'luarnorm' });
  await writeSettingsFile(endless, short(plugin, { epochs: 1e6, evaluateEvery: 1e6 }));
  if (CAN_MAKE_MACHINES) await machines.start();
});

afterAll(() => {
  children.forEach((child) => child.kill('SIGKILL'));
  machines.stop();
});

describe.skipIf(process.platform !== 'linux')('two workers', () => {
  let output;
  beforeAll(async () => {
    output = await succeed(train(fusion, 'two', '--workers=2', '--json'));
  });

  test('train the AdHominem, the LUAR and the plugin that one does, dropout included', async () => {
    await succeed(train(fusion, 'one'));
    await expectSameWithinRounding('two', 'one');
    const losses = await lossesOf('one');
    expect(losses).toHaveLength(4);
    expect(await lossesOf('two')).toEqual(losses.map(([name, loss]) => [name, expect.closeTo(loss, 3)]));
  });

  test('with two threads each, train the LUAR that one thread does, on batches large enough for lanes', async () => {
    const { luar } = TINY_RECIPES;
    const recipe = join(root, 'lanes.yaml');
    await writeSettingsFile(recipe, {
      ...luar,
      encoder: { ...luar.encoder, episodeLength: 10, episodeSize: 'fixed', trainTokens: 32 },
      sampler: { kind: 'speakers', speakers: 29 },
      optimiser: { ...luar.optimiser, epsilon: 1e-3 },
      // Worker 0 gets two chunks, and worker 1 a single one, whose step also exchanges the gradients.
      training: { epochs: 2, precision: 'float32', chunkSize: 28 },
    });
    await succeed(train(recipe, 'plain'));
    await succeed(train(recipe, 'lanes', '--workers=2').map((arg) => arg.replace('threads=1', 'threads=2')));
    const [laned, plain] = await Promise.all(
      ['lanes', 'plain'].map((run) => readSafetensors(checkpointsOf(run).at(-1))),
    );
    expectClose(laned.weights, plain.weights, 2e-3, 1e-5);
  });

  test('give one result and one record', async () => {
    expect(JSON.parse(output.stdout).status).toBe('finished');
    expect(output.stderr.match(/epoch 2\/2: loss/g)).toHaveLength(1);
    expect((await readRun(join(root, 'two'))).environment).toMatchObject({ workers: 2, threads: 1 });
  });

  test('listen on loopback alone, stop when one is killed, and resume with two workers or one', async () => {
    const prefix = CAN_MAKE_MACHINES ? machines.prefix(0) : [];
    const { child, result } = start(train(fusion, 'killed', '--workers=2'), { prefix });
    await vi.waitUntil(() => child.exitCode !== null || checkpointsOf('killed', 'member2').length > 0, OFTEN);
    const other = Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'));
    expect(other).toBeGreaterThan(1);
    process.kill(other, 'SIGSTOP'); // So that the run cannot finish meanwhile.
    const listeners = CAN_MAKE_MACHINES && machines.listeners(0);
    process.kill(other, 'SIGKILL');
    if (listeners) expect(listeners).toEqual(Array(2).fill(expect.stringMatching(/^127\.0\.0\.1:/)));
    expect(await result).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/error: Worker 1 was ended by SIGKILL.*--resume/),
    });
    expect((await readRun(join(root, 'killed'))).status).toBe('failed');

    cpSync(join(root, 'killed'), join(root, 'alone'), { recursive: true });
    expect((await succeed(train(fusion, 'killed', '--workers=2', '--resume'))).stderr).toMatch(
      /Resuming after step [1-9]/,
    );
    expect(await statesOf('killed')).toEqual(await statesOf('two'));
    await succeed(train(fusion, 'alone', '--resume'));
    await expectSameWithinRounding('alone', 'two');
  });
});

test.skipIf(!CAN_MAKE_MACHINES)(
  'tasks on two machines find each other, and both stop when the cable is cut',
  async () => {
    const step = {
      SLURM_JOB_ID: '7',
      SLURM_STEP_ID: '0',
      SLURM_STEP_NUM_TASKS: '2',
      SLURM_STEP_NUM_NODES: '2',
    };
    const tasks = [0, 1].map((rank) => {
      const env = {
        ...step,
        SLURM_STEP_NODELIST: '192.0.2.[1-2]',
        SLURM_PROCID: `${rank}`,
        SLURM_CONF: join(root, 'none'),
        PARLANCE_JOIN_SECONDS: '200',
      };
      return start(train(endless, 'apart'), { env, prefix: machines.prefix(rank) });
    });
    await vi.waitUntil(() => tasks[0].child.exitCode !== null || checkpointsOf('apart').length > 0, OFTEN);
    const hosts = [0, 1].map((machine) =>
      machines.listeners(machine).map((address) => address.split(':')[0]),
    );
    expect(hosts).toEqual(machines.addresses.map((address) => [address]));

    machines.run(1, 'ip', 'link', 'set', 'cable', 'down');
    expect(await Promise.all(tasks.map(({ result }) => result))).toMatchObject([
      {
        code: 1,
        stderr: expect.stringMatching(/error: Worker 1 on 192\.0\.2\.2 has (died|stopped answering)/),
      },
      { code: 1, stdout: '', stderr: expect.stringMatching(/^error: Worker 1 stops, because worker 0 has/) },
    ]);
  },
);
