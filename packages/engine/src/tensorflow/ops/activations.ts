// Layer norm and GELU with hand-derived gradients, which keep far fewer tensors alive than tfjs's would.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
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
        const scaled = tf.mul(dy, scale);
        const alongNormalised = tf.mul(normalised, rowMean(tf.mul(scaled, normalised)));
        const dx = tf.mul(tf.sub(tf.sub(scaled, rowMean(scaled)), alongNormalised), inverseDeviation);
        return [dx, tf.sum(tf.mul(dy, normalised), 0), tf.sum(dy, 0)];
      },
    };
  });
}

/** x · Φ(x), the exact form. Its derivative is Φ(x) + x · φ(x), which is all that is kept for the backward pass. */
export function gelu(engine: Engine, x: Tensor): Tensor {
  const { tf } = engine;
  const cumulativeOf = (x: Tensor): Tensor => tf.add(tf.mul(tf.erf(tf.mul(x, Math.SQRT1_2)), 0.5), 0.5);
  if (!tf.engine().isTapeOn()) return tf.tidy(() => tf.mul(x, cumulativeOf(x)));
  return differentiable(engine, [x], (x) => {
    const cumulative = cumulativeOf(x);
    const density = tf.exp(tf.sub(tf.mul(tf.square(x), -0.5), Math.log(2 * Math.PI) / 2));
    return {
      value: tf.mul(x, cumulative),
      saved: [tf.add(cumulative, tf.mul(x, density))],
      gradients: (dy, [slope]) => [tf.mul(dy, slope)],
    };
  });
}
