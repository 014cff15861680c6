// What this machine can do.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EnvironmentError } from '@parlance/core';
import type { Device } from '../tensor-data.js';
import { tensorFlowLibraryPath } from './install.js';
import { gpuStatus, loadCudaLibrariesFrom } from './native/cuda.js';

/** `bfloat16` is mixed precision: large matrix products use it, and everything else stays float32. */
export const PRECISIONS = ['float32', 'bfloat16'] as const;
/** One of `PRECISIONS`. */
export type Precision = (typeof PRECISIONS)[number];

/** Ampere. */
const BFLOAT16_CAPABILITY = 8;

/** bfloat16 where the hardware multiplies it natively. Elsewhere it is emulated, and slower than float32. */
export function fastestPrecision(device: Device): Precision {
  const isNative =
    device === 'gpu'
      ? gpuStatus().cards[0]?.capability >= BFLOAT16_CAPABILITY
      : existsSync('/proc/cpuinfo') &&
        /\b(avx512_bf16|amx_bf16)\b/.test(readFileSync('/proc/cpuinfo', 'utf8'));
  return isNative ? 'bfloat16' : 'float32';
}

/** Throws unless the driver offers a card that can be used. */
export function requireGpu(): void {
  const { problem } = gpuStatus();
  if (problem) throw new EnvironmentError(`No GPU is usable: ${problem.message}.`);
}

/** Loads the CUDA libraries that were installed with TensorFlow, or the system's. If any fail, returns why. */
export function loadCudaLibraries(libraries?: Record<string, string>): string | undefined {
  const folder = join(tensorFlowLibraryPath('gpu'), '..', '..', 'nvidia');
  const missing = loadCudaLibrariesFrom(folder, libraries);
  if (missing.length === 0) return undefined;
  return `${missing.join(', ')} cannot be loaded from ${folder} or the system. Install CUDA 12 and cuDNN 9, or use what \`parlance setup --device gpu\` installs`;
}
