// Moves named arrays into and out of the engine.
import type { TensorData, Weights } from '../tensor-data.js';
import type { Tensors } from './compile.js';
import type { Tfjs } from './engine.js';

export type Arrays = Record<string, TensorData<Float32Array | Int32Array>>;

export function toTensors(tf: Tfjs, arrays: Arrays): Tensors {
  return Object.fromEntries(
    Object.entries(arrays).map(([name, { shape, values }]) => [
      name,
      tf.tensor(values, shape, values instanceof Int32Array ? 'int32' : 'float32'),
    ]),
  );
}

export function toWeights(tensors: Tensors): Weights {
  return Object.fromEntries(
    Object.entries(tensors).map(([name, tensor]) => [
      name,
      { shape: tensor.shape, values: tensor.dataSync<'float32'>() },
    ]),
  );
}
