// Asks the NVIDIA driver which cards it has, without loading TensorFlow.
import { range } from '@parlance/core';
import koffi from 'koffi';

/** TensorFlow 2.21 is built for CUDA 12. */
const OLDEST_CUDA = 12000;
const NO_DEVICE = 100;

export interface GpuStatus {
  /** The newest CUDA version that the driver supports. */
  driver?: string;
  cards: string[];
  /** Why no card can be used, and the fix. */
  problem?: string;
}

export function probeDriver(): GpuStatus {
  let cuda: ReturnType<typeof koffi.load>;
  try {
    cuda = koffi.load('libcuda.so.1');
  } catch {
    return {
      cards: [],
      problem:
        'the NVIDIA driver is missing (no libcuda.so.1). Install it, or in a container pass the GPU in',
    };
  }
  const number = new Int32Array(1);
  cuda.func('int cuDriverGetVersion(void *)')(number);
  const driver = `CUDA ${Math.floor(number[0] / 1000)}.${(number[0] % 1000) / 10}`;
  if (number[0] < OLDEST_CUDA)
    return { driver, cards: [], problem: `the driver supports ${driver}, and CUDA 12 is needed. Upgrade it` };

  const code = cuda.func('int cuInit(unsigned int)')(0) as number;
  if (code !== 0) {
    const problem =
      code === NO_DEVICE
        ? 'the driver finds no card. Check CUDA_VISIBLE_DEVICES'
        : `the driver does not start (CUDA error ${code}). See nvidia-smi`;
    return { driver, cards: [], problem };
  }
  cuda.func('int cuDeviceGetCount(void *)')(number);
  const cards = range(number[0]).map((ordinal) => {
    const name = Buffer.alloc(256);
    cuda.func('int cuDeviceGet(void *, int)')(number, ordinal);
    cuda.func('int cuDeviceGetName(void *, int, int)')(name, name.length, number[0]);
    return name.toString('utf8', 0, name.indexOf(0));
  });
  return { driver, cards };
}
