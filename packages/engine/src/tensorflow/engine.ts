// Loads TensorFlow and puts tfjs on top of it. A process has one engine, on one device.
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { EnvironmentError, InputError, type TaskOptions } from '@parlance/core';
import type * as tfjs from '@tensorflow/tfjs-core';
import type { Device } from '../tensor-data.js';
import { loadCudaLibraries, requireGpu } from './hardware.js';
import { installTensorFlow } from './install.js';
import { Binding } from './native/binding.js';
import { openCApi } from './native/c-api.js';
import { type Placement, createContext } from './native/context.js';
import { Lanes } from './native/lanes.js';
import { replaceGradients } from './ops/gradients.js';
import { type NativeRunner, registerKernels } from './ops/kernels.js';
import { setXlaFlags } from './xla-flags.js';

/** The API of TensorFlow.js. */
export type Tfjs = typeof tfjs;

/** TensorFlow, loaded for one device. */
export interface Engine {
  readonly tf: Tfjs;
  readonly device: Device;
  readonly threads: number;
  readonly card?: number;
  /** TensorFlow's version. */
  readonly version: string;
  /** Runs any TensorFlow ops, in any data type, as one tfjs kernel. */
  readonly native: NativeRunner;
  readonly binding: Binding;
}

/** The device and threads that `loadEngine` sets up. */
export interface EngineOptions extends TaskOptions {
  device?: Device;
  threads?: number;
  /** Which of the visible cards to use, counted from 0. It counts only when the engine is first loaded. */
  card?: number;
}

interface Bundle {
  tf: Tfjs;
  NodeJSKernelBackend: new (binding: Binding, packageName: string) => tfjs.KernelBackend;
}

let loaded: Engine | undefined;

/**
 * Installs TensorFlow on first use.
 *
 * @example
 * const { tf } = await loadEngine({ threads: 2 });
 * tf.matMul(tf.eye(2), tf.ones([2, 2])).print();
 */
export async function loadEngine(options: EngineOptions = {}): Promise<Engine> {
  const { device = 'cpu', threads, card } = options;
  if (threads !== undefined && !(Number.isInteger(threads) && threads > 0)) {
    throw new InputError(`threads must be a whole number above 0, not ${threads}.`);
  }
  if (!loaded) {
    if (device === 'gpu') requireGpu();
    const library = await installTensorFlow(device, options);
    loaded ??= start(library, { device, threads: threads ?? availableParallelism(), card });
  }
  if (loaded.device !== device || loaded.threads !== (threads ?? loaded.threads)) {
    throw new EnvironmentError(
      `TensorFlow already runs on the ${loaded.device} with ${loaded.threads} threads. Other settings need another process.`,
    );
  }
  return loaded;
}

function start(library: string, placement: Placement): Engine {
  const { device } = placement;
  const problem = device === 'gpu' && loadCudaLibraries();
  if (problem) throw new EnvironmentError(`No GPU is usable: ${problem}.`);
  setXlaFlags(placement);
  const api = openCApi(library);
  if (device === 'gpu') api.disableTf32();
  const lanes = Lanes.for(api, placement);
  const binding = new Binding(
    api,
    createContext(api, placement),
    device === 'gpu' ? '/device:GPU:0' : undefined,
    lanes,
  );
  const { tf, NodeJSKernelBackend } = createRequire(import.meta.url)('../../vendor/tfjs.cjs') as Bundle;
  tf.registerBackend('tensorflow', () => new NodeJSKernelBackend(binding, '@tensorflow/tfjs-node-gpu'));
  const native = registerKernels(tf, binding);
  replaceGradients(tf, native);
  return { tf, ...placement, version: api.TF_Version(), native, binding };
}
