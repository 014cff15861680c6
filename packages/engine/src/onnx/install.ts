// Finds ONNX Runtime, or installs it into the user's cache. It is no dependency, because its install script
// downloads CUDA files and so fails on a closed network.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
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

const VERSION = '1.31.1';
const SETTING = 'PARLANCE_ONNXRUNTIME';
const BINARIES = join('bin', 'napi-v6');

export interface OnnxRuntimeStatus {
  installed: boolean;
  /** The folder of the onnxruntime-node package, or where it would be installed. */
  folder: string;
  version?: string;
  /** Whether the CUDA provider's files are there. */
  cuda: boolean;
}

/** What is on disk. Loads and downloads nothing. */
export function onnxRuntimeStatus(): OnnxRuntimeStatus {
  const chosen = process.env[SETTING];
  const folder = chosen ? resolve(chosen) : packageIn(installFolder());
  const binaries = join(folder, BINARIES, process.platform, process.arch);
  if (!existsSync(join(binaries, 'onnxruntime_binding.node')))
    return { installed: false, folder, cuda: false };
  const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { version: string };
  return {
    installed: true,
    folder,
    version,
    cuda: existsSync(join(binaries, 'libonnxruntime_providers_cuda.so')),
  };
}

/** Installs ONNX Runtime for `device`, unless it is there already. Several processes may call it at once. */
export async function installOnnxRuntime(
  options: TaskOptions & { device?: Device } = {},
): Promise<OnnxRuntimeStatus> {
  const needsCuda = options.device === 'gpu';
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
  const lock = await waitForLock(`${installFolder()}.lock`, options);
  try {
    if (!isReady(onnxRuntimeStatus())) {
      options.onMessage?.(
        `Installing ONNX Runtime ${VERSION}${needsCuda ? ' with CUDA' : ''} into ${installFolder()}`,
      );
      await writeAtomic(installFolder(), (folder) => download(folder, needsCuda, options.signal));
    }
  } finally {
    await lock.release();
  }
  return onnxRuntimeStatus();
}

async function download(folder: string, withCuda: boolean, signal?: AbortSignal): Promise<void> {
  await mkdir(folder);
  await writeFile(
    join(folder, 'package.json'),
    JSON.stringify({ dependencies: { 'onnxruntime-node': VERSION } }),
  );
  const run = promisify(execFile);
  try {
    // The flags override what an enclosing `npm run` or `npm install -g` leaves in the environment.
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--global=false', '--prefix', '.'];
    await run('npm', ['install', ...flags], { cwd: folder, signal, shell: process.platform === 'win32' });
    if (withCuda) {
      const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'cuda12' };
      await run(process.execPath, [join(packageIn(folder), 'script', 'install.js')], { env, signal });
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw new EnvironmentError(
      `Could not install ONNX Runtime. On a machine with no network, copy an installation of onnxruntime-node@${VERSION} ` +
        `and set ${SETTING} to its node_modules/onnxruntime-node folder.\n${messageOf(error)}`,
      { cause: error },
    );
  }
  const binaries = join(packageIn(folder), BINARIES);
  if (!existsSync(join(binaries, process.platform, process.arch))) {
    throw new EnvironmentError(
      `ONNX Runtime ${VERSION} has no build for ${process.platform} on ${process.arch}.`,
    );
  }
  for (const platform of await readdir(binaries)) {
    if (platform !== process.platform) await rm(join(binaries, platform), { recursive: true });
  }
}

function installFolder(): string {
  return resolve(cacheFolder(), `onnxruntime-${VERSION}-${process.platform}`);
}

function packageIn(folder: string): string {
  return join(folder, 'node_modules', 'onnxruntime-node');
}
