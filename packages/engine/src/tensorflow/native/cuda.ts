// The NVIDIA driver and the CUDA libraries, without loading TensorFlow.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '@parlance/core';
import { type Library, ffi, keepLoaded } from './ffi.js';

/** TensorFlow 2.21 is built for CUDA 12, and for cards from Pascal on. */
const OLDEST_CUDA = 12000;
const OLDEST_CAPABILITY = 6;
/** From cuda.h. */
const NO_DEVICE = 100;
const CAPABILITY_ATTRIBUTES = [75, 76];

/** Each library and the folder of its wheel. A library comes after those that it needs. */
const CUDA_LIBRARIES = {
  'libcudart.so.12': 'cuda_runtime',
  'libnvJitLink.so.12': 'nvjitlink',
  'libnvrtc.so.12': 'cuda_nvrtc',
  'libcublasLt.so.12': 'cublas',
  'libcublas.so.12': 'cublas',
  'libcufft.so.11': 'cufft',
  'libcurand.so.10': 'curand',
  'libcusparse.so.12': 'cusparse',
  'libcusolver.so.11': 'cusolver',
  'libcudnn.so.9': 'cudnn',
};

/** Only workers need it, to exchange gradients between cards. */
export const NCCL_LIBRARY = { 'libnccl.so.2': 'nccl' };

/** One GPU, as its driver describes it. */
export interface Card {
  name: string;
  memoryBytes: number;
  /** The compute capability, such as 8.6. */
  capability: number;
}

/** The driver and its cards, or why there are none to use. */
export interface GpuStatus {
  /** The newest CUDA version that the driver supports. */
  driver?: string;
  /** The visible cards. A process uses the first, unless it is one of several workers. */
  cards: Card[];
  /** Why no card can be used, and the fix. */
  problem?: { part: 'driver' | 'card'; message: string };
}

/** Asks the NVIDIA driver what it has. */
export function gpuStatus(): GpuStatus {
  if (!keepLoaded('libcuda.so.1')) {
    const message =
      'the NVIDIA driver is missing (no libcuda.so.1). Install it, or in a container pass the GPU in';
    return { cards: [], problem: { part: 'driver', message } };
  }
  const cuda = ffi().load('libcuda.so.1');
  const version = readInt(cuda, 'cuDriverGetVersion');
  const driver = `CUDA ${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
  const unusable = (part: 'driver' | 'card', message: string, cards: Card[] = []): GpuStatus => ({
    driver,
    cards,
    problem: { part, message },
  });
  if (version < OLDEST_CUDA)
    return unusable('driver', `the driver supports ${driver}, and CUDA 12 is needed. Upgrade it`);

  const code = cuda.func('int cuInit(unsigned int)')(0) as number;
  if (code !== 0 && code !== NO_DEVICE)
    return unusable('driver', `the driver does not start (CUDA error ${code}). See what nvidia-smi says`);
  const cards = range(code === 0 ? readInt(cuda, 'cuDeviceGetCount') : 0).map((ordinal) =>
    describeCard(cuda, ordinal),
  );
  if (cards.length === 0) return unusable('card', 'the driver finds no card. Check CUDA_VISIBLE_DEVICES');
  const [{ name, capability }] = cards;
  if (capability < OLDEST_CAPABILITY) {
    return unusable(
      'card',
      `${name} has compute capability ${capability.toFixed(1)}, and ${OLDEST_CAPABILITY}.0 is needed. Choose another card with CUDA_VISIBLE_DEVICES`,
      cards,
    );
  }
  return { driver, cards };
}

function describeCard(cuda: Library, ordinal: number): Card {
  const device = readInt(cuda, 'cuDeviceGet', ordinal);
  const name = Buffer.alloc(256);
  cuda.func('int cuDeviceGetName(void *, int, int)')(name, name.length, device);
  const bytes = new BigUint64Array(1);
  cuda.func('int cuDeviceTotalMem_v2(void *, int)')(bytes, device);
  const [major, minor] = CAPABILITY_ATTRIBUTES.map((attribute) =>
    readInt(cuda, 'cuDeviceGetAttribute', attribute, device),
  );
  return {
    name: name.toString('utf8', 0, name.indexOf(0)),
    memoryBytes: Number(bytes[0]),
    capability: major + minor / 10,
  };
}

/** Calls a driver function whose first parameter receives the answer. */
function readInt(cuda: Library, name: string, ...args: number[]): number {
  const answer = new Int32Array(1);
  cuda.func(name, 'int', ['void *', ...args.map(() => 'int')])(answer, ...args);
  return answer[0];
}

/**
 * Loads each CUDA library from NVIDIA's wheels in `folder`, or else from the system, and names those that fail.
 * TensorFlow cannot be left to it: the search path in its wheel lacks cuSOLVER, so it would ignore the card.
 */
export function loadCudaLibrariesFrom(
  folder: string,
  libraries: Record<string, string> = CUDA_LIBRARIES,
): string[] {
  const failed = Object.entries(libraries).filter(([name, wheel]) => {
    const path = join(folder, wheel, 'lib', name);
    return !keepLoaded(existsSync(path) ? path : name);
  });
  return failed.map(([name]) => name);
}
