// Fetches TensorFlow's shared libraries from Google's wheel into the cache. Python only unpacks the wheel.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import {
  EnvironmentError,
  type TaskOptions,
  cacheFolder,
  codeOf,
  messageOf,
  waitForLock,
  writeAtomic,
} from '@parlance/core';
import type { Device } from '../tensor-data.js';

export const TENSORFLOW_VERSION = '2.21.0';

const LIBRARY = process.platform === 'darwin' ? 'libtensorflow_cc.2.dylib' : 'libtensorflow_cc.so.2';
/** The only platform with separate CPU and CUDA wheels. */
const IS_X64_LINUX = process.platform === 'linux' && process.arch === 'x64';

function installFolder(device: Device): string {
  return join(cacheFolder(), `tensorflow-${TENSORFLOW_VERSION}-${device}`);
}

/** Where the library is or will be: `PARLANCE_TENSORFLOW`, or in the cache. */
export function tensorFlowLibraryPath(device: Device): string {
  return process.env.PARLANCE_TENSORFLOW || join(installFolder(device), 'tensorflow', LIBRARY);
}

/** Installs TensorFlow for `device` unless it is there, and returns the library's path. */
export async function installTensorFlow(device: Device, options: TaskOptions = {}): Promise<string> {
  const library = tensorFlowLibraryPath(device);
  if (existsSync(library)) return library;
  if (process.env.PARLANCE_TENSORFLOW) {
    throw new EnvironmentError(
      `PARLANCE_TENSORFLOW names ${library}, which does not exist. Point it at ${LIBRARY}.`,
    );
  }
  if (process.platform === 'win32')
    throw new EnvironmentError('Training needs Linux or macOS. On Windows, use WSL.');
  if (device === 'gpu' && !IS_X64_LINUX)
    throw new EnvironmentError("TensorFlow's CUDA build needs x64 Linux. Use --device cpu.");
  const folder = installFolder(device);
  const lock = await waitForLock(`${folder}.lock`, options);
  try {
    if (existsSync(library)) return library;
    options.onMessage?.(
      `Installing TensorFlow ${TENSORFLOW_VERSION} for the ${device.toUpperCase()} into ${folder} (once)`,
    );
    await writeAtomic(folder, async (temporary) => {
      await unpackWheel(device, temporary, options);
      await keepOnly(temporary, /^(tensorflow|nvidia)$/);
      await keepOnly(dirname(join(temporary, 'tensorflow', LIBRARY)), /^libtensorflow_|^THIRD_PARTY/);
    });
    return library;
  } finally {
    await lock.release();
  }
}

async function unpackWheel(
  device: Device,
  target: string,
  { signal, onProgress }: TaskOptions,
): Promise<void> {
  const wheel = device === 'gpu' ? 'tensorflow[and-cuda]' : IS_X64_LINUX ? 'tensorflow-cpu' : 'tensorflow';
  const pip = [
    ...['-m', 'pip', 'install', '--quiet', '--no-compile', '--target', target],
    // The libraries are the same in every Python's wheel, so the user's own version does not matter.
    ...['--python-version', '3.12', '--only-binary', ':all:'],
    ...(device === 'gpu' ? [] : ['--no-deps']),
    `${wheel}==${TENSORFLOW_VERSION}`,
  ];
  let seconds = 0;
  const ticker = setInterval(
    () => onProgress?.({ task: 'downloading TensorFlow', done: ++seconds, detail: 'seconds' }),
    1000,
  );
  try {
    await promisify(execFile)('python3', pip, { signal });
  } catch (error) {
    signal?.throwIfAborted();
    const cause =
      codeOf(error) === 'ENOENT' ? 'python3 with pip is needed to unpack it.' : messageOf(error).trim();
    throw new EnvironmentError(
      `TensorFlow could not be installed: ${cause}\nWithout a network, set PARLANCE_TENSORFLOW to a copy of ${LIBRARY}.`,
    );
  } finally {
    clearInterval(ticker);
  }
}

async function keepOnly(folder: string, wanted: RegExp): Promise<void> {
  for (const entry of await readdir(folder)) {
    if (!wanted.test(entry)) await rm(join(folder, entry), { recursive: true });
  }
}
