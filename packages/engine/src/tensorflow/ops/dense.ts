// Matrix products, optionally in bfloat16 with float32 inputs and results.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import type { Precision } from '../hardware.js';
import { differentiable } from './differentiable.js';

export function product(
  engine: Engine,
  precision: Precision,
  a: Tensor,
  b: Tensor,
  flipA: boolean,
  flipB: boolean,
): Tensor {
  return engine.native([a, b], ({ op, cast }, inputs) => {
    const operands = inputs.map((input) => cast(input, precision));
    const result =
      a.rank === 2
        ? op('MatMul', operands, { transpose_a: flipA, transpose_b: flipB })
        : op('BatchMatMulV2', operands, { adj_x: flipA, adj_y: flipB });
    return [cast(result, 'float32')];
  })[0];
}

/** a · b, or a · bᵀ, over the last two axes. Any leading axes must be equal. */
export function matMul(
  engine: Engine,
  precision: Precision,
  a: Tensor,
  b: Tensor,
  transposeB = false,
): Tensor {
  const multiply = (left: Tensor, right: Tensor, flipLeft: boolean, flipRight: boolean): Tensor =>
    product(engine, precision, left, right, flipLeft, flipRight);
  return differentiable(engine, [a, b], (a, b) => ({
    value: multiply(a, b, false, transposeB),
    saved: [a, b],
    gradients: (dy, [a, b]) => [
      multiply(dy, b, false, !transposeB),
      transposeB ? multiply(dy, a, true, false) : multiply(a, dy, true, false),
    ],
  }));
}

/** [rows, features] + [features] */
export function addBias(engine: Engine, x: Tensor, bias: Tensor): Tensor {
  return differentiable(engine, [x, bias], (...inputs) => ({
    value: engine.native(inputs, ({ op }, tensors) => [op('BiasAdd', tensors)])[0],
    saved: [],
    gradients: (dy) => [
      engine.tf.clone(dy),
      engine.native([dy], ({ op }, tensors) => [op('BiasAddGrad', tensors)])[0],
    ],
  }));
}
