// Layer norm and GELU with hand-derived gradients, which keep far fewer tensors alive than tfjs's would.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import { product, sumOfRows } from './dense.js';
import { differentiable } from './differentiable.js';

/** Normalises each row of [rows, features]. */
export function layerNorm(engine: Engine, x: Tensor, scale: Tensor, shift: Tensor, epsilon: number): Tensor {
  const { tf } = engine;
  const rowMean = (values: Tensor): Tensor => tf.mean(values, 1, true);
  return differentiable(engine, [x, scale, shift], (x, scale, shift) => {
    const centred = tf.sub(x, rowMean(x));
    const inverseDeviation = tf.rsqrt(tf.add(rowMean(tf.square(centred)), epsilon)); // [rows, 1]
    const normalised = tf.mul(centred, inverseDeviation);
    return {
      value: tf.add(tf.mul(normalised, scale), shift),
      saved: [normalised, inverseDeviation, scale],
      gradients: (dy, [normalised, inverseDeviation, scale]) => {
        // As a product with a vector, this mean needs no scaled copy of its input.
        const scaledMean = (values: Tensor): Tensor =>
          tf.div(product(engine, 'float32', values, tf.expandDims(scale, 1), false, false), scale.size);
        const alongNormalised = tf.mul(dy, normalised);
        const centred = tf.sub(tf.mul(dy, scale), scaledMean(dy));
        const dx = tf.mul(tf.sub(centred, tf.mul(normalised, scaledMean(alongNormalised))), inverseDeviation);
        return [dx, sumOfRows(engine, alongNormalised), sumOfRows(engine, dy)];
      },
    };
  });
}

/** x · Φ(x), the exact form. Only x is kept: its derivative Φ(x) + x · φ(x) costs less to compute than to store. */
export function gelu(engine: Engine, x: Tensor): Tensor {
  const { tf } = engine;
  const cumulativeOf = (x: Tensor): Tensor => tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5);
  const densityOf = (x: Tensor): Tensor =>
    tf.exp(tf.sub(tf.mul(tf.square(x), -0.5), Math.log(2 * Math.PI) / 2));
  return differentiable(engine, [x], (x) => ({
    value: tf.mul(x, cumulativeOf(x)),
    saved: [x],
    gradients: (dy, [x]) => [tf.mul(dy, tf.add(cumulativeOf(x), tf.mul(x, densityOf(x))))],
  }));
}
