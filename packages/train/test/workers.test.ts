import { range } from '@parlance/core';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { spansOf } from '../src/neural/batches.js';
import { withWorkers } from '../src/workers/index.js';
import { freePort } from '../src/workers/member.js';
import { firstNode, launchedPlace, variablesOf } from '../src/workers/place.js';

afterEach(() => vi.unstubAllEnvs());

test('the workers take every sample once, in even shares that keep pairs together', () => {
  const counts = [
    fc.integer({ min: 1, max: 300 }),
    fc.integer({ min: 1, max: 20 }),
    fc.integer({ min: 1, max: 70 }),
  ];
  const property = fc.property(...counts, (samples, pairsEach, size) => {
    const shares = range(size).map((rank) => spansOf(samples, 2 * pairsEach, { rank, size }));
    const places = shares.map((spans) =>
      spans.flatMap(({ first, count }) => range(count).map((at) => first + at)),
    );
    expect(places.flat()).toEqual(range(samples));
    expect(shares.flat().every(({ first, count }) => first % 2 === 0 && count <= 2 * pairsEach)).toBe(true);
    expect(Math.max(...places.map(({ length }) => length))).toBeLessThanOrEqual(
      2 * Math.ceil(samples / size / 2),
    );
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['node7', 'node7'],
  ['a,b', 'a'],
  ['gpu[07-09,12],big1', 'gpu07'],
  ['big1,gpu[1-2]', 'big1'],
  ['rack[2,4]-n[01-18].ib', 'rack2-n01.ib'],
])('the first of %s is %s', (list, first) => expect(firstNode(list)).toBe(first));

test('a batch script is no task of a step, and a step on one node stays on loopback', async () => {
  const job = { SLURM_JOB_ID: '12', SLURM_NTASKS: '4', SLURM_PROCID: '0', SLURM_JOB_NODELIST: 'n1' };
  expect(await launchedPlace(job)).toBeUndefined();
  const step = { ...job, SLURM_STEP_NODELIST: 'n1', SLURM_STEP_NUM_NODES: '1', SLURM_STEP_ID: '0' };
  expect(await launchedPlace({ ...step, SLURM_STEP_NUM_TASKS: '1' })).toBeUndefined();
  const place = await launchedPlace({ ...step, SLURM_STEP_NUM_TASKS: '3', SLURM_PROCID: '2' });
  expect(place).toMatchObject({ rank: 2, size: 3, leader: { host: '127.0.0.1' } });
  expect(await launchedPlace(variablesOf(place))).toEqual({ ...place, launcher: 'other' });
  expect((await launchedPlace({ ...step, SLURM_STEP_ID: '1' })).leader.port).not.toBe(place.leader.port);
});

test.each([
  [{ PARLANCE_RANK: '2', PARLANCE_WORKERS: '2' }, /PARLANCE_RANK must be a whole number from 0 to 1/],
  [{ PARLANCE_RANK: '0' }, /PARLANCE_WORKERS must be/],
  [{ PARLANCE_RANK: '0', PARLANCE_WORKERS: '2', PARLANCE_LEADER: 'node1' }, /PARLANCE_LEADER must be/],
])('%j is refused', (env, message) => expect(launchedPlace(env)).rejects.toThrow(message));

const neural = { name: 'tiny', encoder: { kind: 'luar' } };

test.runIf(process.platform === 'linux').each([
  [{ workers: 0 }, /number of workers must be a whole number/],
  [{ workers: 1.5 }, /number of workers must be a whole number/],
  [{ workers: 5000 }, /at most 1024 workers/],
  [{ workers: 2 }, /give workerCommand/],
  [{ workers: 2, workerCommand: ['false'] }, /Worker 1 exited with code 1/],
])('%j starts no run', (options, message) =>
  expect(withWorkers(neural, { out: 'unused', ...options }, () => expect.unreachable())).rejects.toThrow(
    message,
  ),
);

test.runIf(process.platform === 'linux').each([
  ['0', /Worker 1 of 2 did not join within 0.3 seconds/],
  ['1', /Worker 1 could not reach worker 0 at 127.0.0.1:\d+ within 0.3 seconds/],
])('worker %s does not wait for ever for one that never comes', async (rank, message) => {
  const leader = `127.0.0.1:${await freePort('127.0.0.1')}`;
  const env = {
    PARLANCE_RANK: rank,
    PARLANCE_WORKERS: '2',
    PARLANCE_LEADER: leader,
    PARLANCE_JOIN_SECONDS: '0.3',
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  await expect(
    withWorkers(neural, { out: 'unused', workers: 'auto' }, () => expect.unreachable()),
  ).rejects.toThrow(message);
});
