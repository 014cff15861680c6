// Matrix products, optionally in bfloat16 with float32 inputs and results.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import type { Precision } from '../hardware.js';
import type { NativeTensor } from '../native/attributes.js';
import { differentiable } from './differentiable.js';

/** With fewer rows than this, the way in which a product is asked for hardly matters. */
const MANY_ROWS = 1024;

export function product(
  engine: Engine,
  precision: Precision,
  a: Tensor,
  b: Tensor,
  flipA: boolean,
  flipB: boolean,
): Tensor {
  const isLargeOnCpu =
    engine.device === 'cpu' && precision === 'float32' && a.rank === 2 && a.shape[0] >= MANY_ROWS;
  return engine.native([a, b], ({ op, cast, ints }, inputs) => {
    const [left, right] = inputs.map((input) => cast(input, precision));
    const flipped = (x: NativeTensor): NativeTensor => op('Transpose', [x, ints([1, 0])]);
    const batched = (...sides: NativeTensor[]): NativeTensor =>
      op('BatchMatMulV2', sides, { adj_x: flipA, adj_y: flipB });
    // For a kernel's gradient, oneDNN's batched product is the faster, and most of all with the wider side first.
    if (isLargeOnCpu && flipA && !flipB)
      return [left.shape[1] >= right.shape[1] ? batched(left, right) : flipped(batched(right, left))];
    // Flipping a kernel with long rows once costs less than reading it flipped for every block of `a`.
    if (isLargeOnCpu && flipB && !flipA && b.size < a.size && b.shape[1]! >= b.shape[0])
      return [op('MatMul', [left, flipped(right)])];
    const result =
      a.rank === 2
        ? op('MatMul', [left, right], { transpose_a: flipA, transpose_b: flipB })
        : batched(left, right);
    return [cast(result, 'float32')];
  })[0];
}

/** [rows, features] → [features]. On a CPU it takes half the time of `tf.sum`. */
export function sumOfRows({ native }: Engine, x: Tensor): Tensor {
  return native([x], ({ op }, tensors) => [op('BiasAddGrad', tensors)])[0];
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
    gradients: (dy) => [engine.tf.clone(dy), sumOfRows(engine, dy)],
  }));
}
