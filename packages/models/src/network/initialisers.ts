// First values for weights.
import type { Random } from '@parlance/core';
import type { TensorData } from '@parlance/engine';

/** Row-major. */
export function filled(shape: number[], valueAt: (index: number) => number): TensorData {
  const values = new Float32Array(shape.reduce((a, b) => a * b, 1));
  for (let index = 0; index < values.length; index++) values[index] = valueAt(index);
  return { shape, values };
}

/** A weight of zeros, as for a bias. */
export function zeros(shape: number[]): TensorData {
  return filled(shape, () => 0);
}

/** Uniform in ±limit. */
export function uniform(shape: number[], limit: number, random: Random): TensorData {
  return filled(shape, () => limit * (2 * random.uniform() - 1));
}

/** Glorot and Bengio's limit for a kernel whose last axis is its output. */
export function glorotLimit(shape: number[]): number {
  const inputs = shape.slice(0, -1).reduce((a, b) => a * b, 1);
  return Math.sqrt(6 / (inputs + shape[shape.length - 1]));
}

/** A kernel whose last axis is its output, uniform within Glorot and Bengio's limit. */
export function glorot(shape: number[], random: Random): TensorData {
  return uniform(shape, glorotLimit(shape), random);
}
