// npm run test:gpu: the whole check of a machine with a card. It stops at the first part that fails.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tensorFlowLibraryPath } from '@parlance/engine';

const CLI = 'packages/cli/bin/parlance.js';
const ON_GPU = ['--device', 'gpu'];

const folder = mkdtempSync(join(tmpdir(), 'parlance-gpu-'));
const env = {
  ...process.env,
  PARLANCE_TEST_DEVICE: 'gpu',
  PARLANCE_TEST_CUDA_BUILD: tensorFlowLibraryPath('gpu'),
};
const parts = {
  'Installing the CUDA builds': [CLI, 'setup', ...ON_GPU],
  'Trying the driver, the card and both runtimes': [CLI, 'doctor', ...ON_GPU],
  'Testing the ops, both training steps, XLA and memory': [
    'node_modules/vitest/vitest.mjs',
    ...['run', '--no-file-parallelism', 'packages/engine/test/tensorflow', 'packages/train/test'],
  ],
  'Training and evaluating the demo': [CLI, 'demo', '--out', join(folder, 'demo'), ...ON_GPU],
};

const failed = Object.entries(parts).find(([title, args]) => {
  console.log(`\n== ${title}`);
  return spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status !== 0;
});
rmSync(folder, { recursive: true });
console.log(failed ? `\nFailed: ${failed[0]}.` : '\nThe GPU passed every check.');
process.exitCode = failed ? 1 : 0;
