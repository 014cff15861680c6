// The inverse and log-determinant of symmetric positive definite matrices, computed in float64.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import { differentiable } from './differentiable.js';

function invert({ native }: Engine, matrix: Tensor): Tensor {
  return native([matrix], ({ op, cast }, [a]) => [
    cast(op('MatrixInverse', [cast(a, 'float64')]), 'float32'),
  ])[0];
}

/** d(A⁻¹) = −A⁻¹ dA A⁻¹ */
export function inverse(engine: Engine, matrix: Tensor): Tensor {
  const { tf } = engine;
  return differentiable(engine, [matrix], (matrix) => {
    const value = invert(engine, matrix);
    return {
      value,
      saved: [value],
      gradients: (dy, [inverted]) => [
        tf.neg(tf.matMul(tf.matMul(inverted, dy, true), inverted, false, true)),
      ],
    };
  });
}

/** ln|A|, whose gradient is A⁻¹. NaN if A is not positive definite. */
export function logDeterminant(engine: Engine, matrix: Tensor): Tensor {
  const { tf } = engine;
  return differentiable(engine, [matrix], (matrix) => {
    const [diagonal] = engine.native([matrix], ({ op, cast }, [a]) => [
      cast(op('MatrixDiagPart', [op('Cholesky', [cast(a, 'float64')])]), 'float32'),
    ]);
    return {
      value: tf.mul(tf.sum(tf.log(diagonal)), 2),
      saved: [matrix],
      gradients: (dy, [matrix]) => [tf.mul(dy, invert(engine, matrix))],
    };
  });
}
