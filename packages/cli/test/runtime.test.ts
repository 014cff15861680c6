import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gpuStatus, installTensorFlow } from '@parlance/engine';
import { describe, expect, test } from 'vitest';
import { cliJson, runCli, scratchFolder } from '../../../tools/testing/index.js';

const folder = scratchFolder();
const emptyCache = {
  PARLANCE_CACHE: join(folder, 'cache'),
  PARLANCE_TENSORFLOW: '',
  PARLANCE_ONNXRUNTIME: '',
};
const hasDriver = gpuStatus().driver !== undefined;

async function doctor(args, env) {
  const { code, stdout } = await runCli(['doctor', '--json', ...args], { env: { ...emptyCache, ...env } });
  const found = JSON.parse(stdout);
  return { code, ...found, ...Object.fromEntries(found.checks.map((check) => [check.part, check])) };
}

test('after setup, doctor runs both runtimes', async () => {
  const installed = await cliJson(['setup']);
  expect([installed.tensorflow, installed.onnxruntime].map(existsSync)).toEqual([true, true]);
  const { code, stdout, stderr } = await runCli(['doctor', '--threads', '1']);
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/threads: 1.*TensorFlow +ok: 2\.\d+.*ONNX Runtime +ok: 1\.\d+.*can run on the CPU/s);
});

test('doctor installs nothing, and says how to', async () => {
  const found = await doctor([], {});
  expect(found.tensorflow).toMatchObject({ status: 'not installed', detail: 'Run `parlance setup`' });
  expect([found.code, found.onnxruntime.status]).toEqual([0, 'not installed']);
  expect(existsSync(emptyCache.PARLANCE_CACHE)).toBe(false);
});

test('doctor fails on runtimes that do not load', async () => {
  const library = join(folder, 'damaged.so');
  writeFileSync(library, 'not a library');
  const found = await doctor([], { PARLANCE_TENSORFLOW: library, PARLANCE_ONNXRUNTIME: folder });
  expect([found.code, found.tensorflow.status, found.onnxruntime.status]).toEqual([1, 'broken', 'broken']);
  expect(found.tensorflow.detail).toContain(`${library} does not load`);
});

test('setup without Python names it, and leaves no half installation', async () => {
  const cache = join(folder, 'no-python');
  const { code, stderr } = await runCli(['setup'], {
    env: { ...emptyCache, PARLANCE_CACHE: cache, PATH: folder },
  });
  expect([code, stderr]).toEqual([1, expect.stringContaining('python3 with pip is needed')]);
  expect(readdirSync(cache)).toEqual([]);
});

describe.skipIf(hasDriver)('without a driver', () => {
  test('setup --device gpu fails before it downloads', async () => {
    const { code, stderr } = await runCli(['setup', '--device', 'gpu'], { env: emptyCache });
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/^error: No GPU is usable: the NVIDIA driver is missing.*\n$/),
    ]);
  });

  test('doctor --device gpu names the driver', async () => {
    const found = await doctor(['--device', 'gpu'], {});
    expect([found.code, found.driver.status, found.card]).toEqual([1, 'missing', undefined]);
  });
});

const driverFolder = join(folder, 'driver');
mkdirSync(driverFolder);
const build = [
  '-shared',
  '-fPIC',
  '-o',
  join(driverFolder, 'libcuda.so.1'),
  'tools/testing/pretend-driver.c',
];

describe.skipIf(process.platform !== 'linux' || hasDriver || spawnSync('cc', build).status !== 0)(
  'with a pretend driver',
  () => {
    const withDriver = (env, args = ['--device', 'gpu']) =>
      doctor(args, { LD_LIBRARY_PATH: driverFolder, ...env });

    test.each([
      [{ DRIVER_VERSION: '11080' }, 'driver', /supports CUDA 11\.8, and CUDA 12 is needed/],
      [{ DRIVER_INIT: '803' }, 'driver', /does not start \(CUDA error 803\)/],
      [{ DRIVER_INIT: '100' }, 'card', /finds no card/],
      [{ DRIVER_CAPABILITY: '37' }, 'card', /Pretend card has compute capability 3\.7/],
    ])('%o is blamed on the %s', async (env, part, detail) => {
      const { code, checks } = await withDriver(env);
      expect([code, checks.at(-1).part, checks.at(-1).detail]).toEqual([
        1,
        part,
        expect.stringMatching(detail),
      ]);
    });

    test('mixed precision is chosen from Ampere on', async () => {
      const ampere = await withDriver({});
      expect(ampere.card.detail).toBe('Pretend card (24 GB, compute capability 8.6)');
      expect([ampere.precision, ampere['cuda-libraries'].detail]).toEqual([
        'bfloat16',
        'Run `parlance setup --device gpu`',
      ]);
      expect((await withDriver({ DRIVER_CAPABILITY: '75' })).precision).toBe('float32');
    });

    test('missing CUDA libraries are named, and stop the GPU but not the CPU', async () => {
      const env = { PARLANCE_TENSORFLOW: await installTensorFlow('cpu') };
      const found = await withDriver(env);
      expect([found.code, found['cuda-libraries'].status]).toEqual([1, 'missing']);
      expect(found['cuda-libraries'].detail).toMatch(/libcudnn\.so\.9 cannot be loaded/);
      const onCpu = await withDriver(env, []);
      expect([onCpu.code, onCpu.tensorflow.status]).toEqual([0, 'ok']);
    });
  },
);
