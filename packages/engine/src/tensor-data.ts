// Tensors as plain data, outside any runtime.

/** A tensor as plain data, in row-major order. */
export interface TensorData<Values = Float32Array> {
  shape: number[];
  /** Row-major. */
  values: Values;
}

/** A network's weights, by name. */
export type Weights = Record<string, TensorData>;

/** Where a network can run. */
export const DEVICES = ['cpu', 'gpu'] as const;
/** One of `DEVICES`. */
export type Device = (typeof DEVICES)[number];
