// What this machine can do.
import { existsSync, readFileSync } from 'node:fs';
import type { Device } from '../tensor-data.js';
import type { GpuStatus } from './native/cuda.js';

/** `bfloat16` is mixed precision: large matrix products use it, and everything else stays float32. */
export const PRECISIONS = ['float32', 'bfloat16'] as const;
export type Precision = (typeof PRECISIONS)[number];

/** bfloat16 where the hardware multiplies it natively. Elsewhere it is emulated, and slower than float32. */
export function fastestPrecision(device: Device): Precision {
  if (device === 'gpu') return 'bfloat16';
  const features = existsSync('/proc/cpuinfo') ? readFileSync('/proc/cpuinfo', 'utf8') : '';
  return /\b(avx512_bf16|amx_bf16)\b/.test(features) ? 'bfloat16' : 'float32';
}

export async function gpuStatus(): Promise<GpuStatus> {
  return (await import('./native/cuda.js')).probeDriver();
}
