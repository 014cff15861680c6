// Finds ONNX Runtime, or installs it into the user's cache. It is no dependency, because its install script
// downloads CUDA files and so fails on a closed network.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import {
  EnvironmentError,
  type TaskOptions,
  cacheFolder,
  messageOf,
  waitForLock,
  writeAtomic,
} from '@parlance/core';
import type { Device } from '../tensor-data.js';
import { unpackWheel } from '../wheel.js';

/** Later GPU builds need CUDA 13, which cannot share a process with TensorFlow's CUDA 12. */
const VERSIONS = { cpu: '1.31.1', gpu: '1.26.0' };
const SETTING = 'PARLANCE_ONNXRUNTIME';
const BINARIES = join('bin', 'napi-v6');
const CUDA_PROVIDER = 'libonnxruntime_providers_cuda.so';

/** Whether ONNX Runtime is installed, and where. */
export interface OnnxRuntimeStatus {
  installed: boolean;
  /** The folder of the onnxruntime-node package, or where it would be installed. */
  folder: string;
  version?: string;
  /** Whether the CUDA provider's files are there. */
  cuda: boolean;
}

/** What is on disk. Loads and downloads nothing. A process can hold only one build, so the GPU's serves the CPU too. */
export function onnxRuntimeStatus(): OnnxRuntimeStatus {
  const chosen = process.env[SETTING];
  const build = existsSync(installFolder('gpu')) ? 'gpu' : 'cpu';
  const folder = chosen ? resolve(chosen) : packageIn(installFolder(build));
  const binaries = join(folder, BINARIES, process.platform, process.arch);
  if (!existsSync(join(binaries, 'onnxruntime_binding.node')))
    return { installed: false, folder, cuda: false };
  const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { version: string };
  return {
    installed: true,
    folder,
    version,
    // Parlance 0.1.0 put a provider for CUDA 13 into the CPU's folder.
    cuda: (Boolean(chosen) || build === 'gpu') && existsSync(join(binaries, CUDA_PROVIDER)),
  };
}

/** Installs ONNX Runtime for `device`, unless it is there already. Several processes may call it at once. */
export async function installOnnxRuntime(
  options: TaskOptions & { device?: Device } = {},
): Promise<OnnxRuntimeStatus> {
  const { device = 'cpu' } = options;
  const needsCuda = device === 'gpu';
  const isReady = ({ installed, cuda }: OnnxRuntimeStatus): boolean => installed && (cuda || !needsCuda);
  const found = onnxRuntimeStatus();
  if (isReady(found)) return found;
  if (process.env[SETTING]) {
    const missing = found.installed
      ? 'has no CUDA provider'
      : 'is not an onnxruntime-node package for this machine';
    throw new EnvironmentError(`${SETTING} names ${found.folder}, which ${missing}. Correct it or unset it.`);
  }
  if (needsCuda && (process.platform !== 'linux' || process.arch !== 'x64')) {
    throw new EnvironmentError('ONNX Runtime supports CUDA on x64 Linux only. Use --device cpu.');
  }
  const lock = await waitForLock(`${installFolder(device)}.lock`, options);
  try {
    if (!isReady(onnxRuntimeStatus())) {
      options.onMessage?.(
        `Installing ONNX Runtime ${VERSIONS[device]}${needsCuda ? ' with CUDA' : ''} into ${installFolder(device)}`,
      );
      await writeAtomic(installFolder(device), async (folder) => {
        await download(folder, VERSIONS[device], options.signal);
        if (needsCuda) await addCuda(folder, options);
      });
    }
  } finally {
    await lock.release();
  }
  return onnxRuntimeStatus();
}

async function download(folder: string, version: string, signal?: AbortSignal): Promise<void> {
  await mkdir(folder);
  await writeFile(
    join(folder, 'package.json'),
    JSON.stringify({ dependencies: { 'onnxruntime-node': version } }),
  );
  const run = promisify(execFile);
  try {
    // The flags override what an enclosing `npm run` or `npm install -g` leaves in the environment.
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--global=false', '--prefix', '.'];
    await run('npm', ['install', ...flags], { cwd: folder, signal, shell: process.platform === 'win32' });
  } catch (error) {
    signal?.throwIfAborted();
    throw new EnvironmentError(
      `Could not install ONNX Runtime. On a machine with no network, copy an installation of onnxruntime-node@${version} ` +
        `and set ${SETTING} to its node_modules/onnxruntime-node folder.\n${messageOf(error)}`,
      { cause: error },
    );
  }
  const binaries = join(packageIn(folder), BINARIES);
  if (!existsSync(join(binaries, process.platform, process.arch))) {
    throw new EnvironmentError(
      `ONNX Runtime ${version} has no build for ${process.platform} on ${process.arch}.`,
    );
  }
  for (const platform of await readdir(binaries)) {
    if (platform !== process.platform) await rm(join(binaries, platform), { recursive: true });
  }
}

/** The package's own script would fetch these from NuGet, whatever the mirror settings. Python's wheel has them too. */
async function addCuda(folder: string, options: TaskOptions): Promise<void> {
  const unpacked = join(folder, 'wheel');
  const wheel = {
    name: "ONNX Runtime's CUDA provider",
    requirement: `onnxruntime-gpu==${VERSIONS.gpu}`,
    remedy: `To use a copy instead, set ${SETTING} to its node_modules/onnxruntime-node folder.`,
  };
  await unpackWheel(wheel, unpacked, options);
  const binaries = join(packageIn(folder), BINARIES, process.platform, process.arch);
  // The core library is replaced too, since a provider fits only the build that it came with.
  for (const name of [
    `libonnxruntime.so.${VERSIONS.gpu}`,
    'libonnxruntime_providers_shared.so',
    CUDA_PROVIDER,
  ])
    await rename(
      join(unpacked, 'onnxruntime', 'capi', name),
      join(binaries, name.replace(VERSIONS.gpu, '1')),
    );
  await rm(unpacked, { recursive: true });
}

function installFolder(device: Device): string {
  return resolve(
    cacheFolder(),
    `onnxruntime-${VERSIONS[device]}-${device === 'gpu' ? 'cuda12' : process.platform}`,
  );
}

function packageIn(folder: string): string {
  return join(folder, 'node_modules', 'onnxruntime-node');
}
