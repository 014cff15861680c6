// Moves named arrays into and out of the engine.
import type { TensorData, Weights } from '../tensor-data.js';
import type { Tensors } from './compile.js';
import type { Tfjs } from './engine.js';

/** A network's inputs as plain data, by name. */
export type Arrays = Record<string, TensorData<Float32Array | Int32Array>>;

/** Copies plain arrays into new tensors, which the caller disposes of. */
export function toTensors(tf: Tfjs, arrays: Arrays): Tensors {
  return Object.fromEntries(
    Object.entries(arrays).map(([name, { shape, values }]) => [
      name,
      tf.tensor(values, shape, values instanceof Int32Array ? 'int32' : 'float32'),
    ]),
  );
}

/** Reads float32 tensors out as plain arrays. */
export function toWeights(tensors: Tensors): Weights {
  return Object.fromEntries(
    Object.entries(tensors).map(([name, tensor]) => [
      name,
      { shape: tensor.shape, values: tensor.dataSync<'float32'>() },
    ]),
  );
}
