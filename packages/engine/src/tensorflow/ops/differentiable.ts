// A typed form of tf.customGrad.
import type { GradSaveFunc, Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';

export interface Forward {
  value: Tensor;
  /** What `gradients` needs. Every other tensor is freed. */
  saved: Tensor[];
  /** One for each input. */
  gradients: (dy: Tensor, saved: Tensor[]) => Tensor[];
}

export function differentiable(
  { tf }: Engine,
  inputs: Tensor[],
  forward: (...inputs: Tensor[]) => Forward,
): Tensor {
  return tf.customGrad((...args) => {
    const { value, saved, gradients } = forward(...(args.slice(0, -1) as Tensor[]));
    (args.at(-1) as GradSaveFunc)(saved);
    return { value, gradFunc: gradients };
  })(...inputs);
}

/** The same values, with the gradient multiplied by `factor`: 0 stops it and a negative one reverses it. */
export function scaleGradient(engine: Engine, x: Tensor, factor: number): Tensor {
  const { tf } = engine;
  return differentiable(engine, [x], (x) => ({
    value: tf.clone(x),
    saved: [],
    gradients: (dy) => [tf.mul(dy, factor)],
  }));
}
