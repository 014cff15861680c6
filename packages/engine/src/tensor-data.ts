// Tensors as plain data, outside any runtime.

export interface TensorData<Values = Float32Array> {
  shape: number[];
  /** Row-major. */
  values: Values;
}

export type Weights = Record<string, TensorData>;

export const DEVICES = ['cpu', 'gpu'] as const;
export type Device = (typeof DEVICES)[number];
