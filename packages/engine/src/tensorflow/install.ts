// Fetches TensorFlow's shared libraries from Google's wheel into the cache. Python only unpacks the wheel.
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { EnvironmentError, type TaskOptions, cacheFolder, waitForLock, writeAtomic } from '@parlance/core';
import type { Device } from '../tensor-data.js';
import { type Wheel, unpackWheel } from '../wheel.js';

/** The release that `installTensorFlow` installs. */
export const TENSORFLOW_VERSION = '2.21.0';

const LIBRARY = process.platform === 'darwin' ? 'libtensorflow_cc.2.dylib' : 'libtensorflow_cc.so.2';
/** The library loads this one from its own folder. */
const FRAMEWORK = LIBRARY.replace('_cc', '_framework');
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
      `PARLANCE_TENSORFLOW names ${library}, which does not exist. Point it at ${LIBRARY}, with ${FRAMEWORK} beside it.`,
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
      await unpackWheel(wheelFor(device), temporary, options);
      await keepOnly(temporary, /^(tensorflow|nvidia)$/);
      await keepOnly(dirname(join(temporary, 'tensorflow', LIBRARY)), /^libtensorflow_|^THIRD_PARTY/);
    });
    return library;
  } finally {
    await lock.release();
  }
}

function wheelFor(device: Device): Wheel {
  const name = device === 'gpu' ? 'tensorflow[and-cuda]' : IS_X64_LINUX ? 'tensorflow-cpu' : 'tensorflow';
  return {
    name: 'TensorFlow',
    requirement: `${name}==${TENSORFLOW_VERSION}`,
    withDependencies: device === 'gpu',
    remedy: `To use a copy instead, set PARLANCE_TENSORFLOW to its ${LIBRARY}, with ${FRAMEWORK} beside it.`,
  };
}

async function keepOnly(folder: string, wanted: RegExp): Promise<void> {
  for (const entry of await readdir(folder)) {
    if (!wanted.test(entry)) await rm(join(folder, entry), { recursive: true });
  }
}
