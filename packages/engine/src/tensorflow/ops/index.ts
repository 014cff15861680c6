// The fused ops, bound to an engine and a precision.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine, Tfjs } from '../engine.js';
import type { Precision } from '../hardware.js';
import { gelu, layerNorm } from './activations.js';
import { addBias, matMul } from './dense.js';
import { differentiable, scaleGradient } from './differentiable.js';
import { type MaskKey, dropoutMask } from './dropout-mask.js';
import { inverse, logDeterminant } from './linear-algebra.js';
import { lstm, reverseSequences } from './lstm.js';
import { uniform } from './random.js';

export interface Ops {
  readonly tf: Tfjs;
  /** x · kernel + bias, for x [rows, in]. The kernel is [in, out], or [out, in] if `transposed`. */
  dense(x: Tensor, kernel: Tensor, bias: Tensor, transposed?: boolean): Tensor;
  /** In the ops' precision, like `dense`. `tf.matMul` is always float32. */
  matMul(a: Tensor, b: Tensor, transposeB?: boolean): Tensor;
  layerNorm(x: Tensor, scale: Tensor, shift: Tensor, epsilon: number): Tensor;
  gelu(x: Tensor): Tensor;
  lstm(x: Tensor, kernel: Tensor, bias: Tensor): Tensor;
  reverseSequences(x: Tensor, lengths: Tensor): Tensor;
  inverse(matrix: Tensor): Tensor;
  logDeterminant(matrix: Tensor): Tensor;
  scaleGradient(x: Tensor, factor: number): Tensor;
  /** Adds up the rows of `x` by their int32 `segments`, into `count` rows. */
  segmentSum(x: Tensor, segments: Tensor, count: number): Tensor;
  /** Uniform in [0, 1), decided wholly by `seed`, an int32 pair. */
  uniform(shape: number[], seed: Tensor): Tensor;
  /** A scaled mask that is the same however a batch is cut or padded. */
  dropoutMask(
    shape: number[],
    rate: number,
    seed: Tensor,
    maskNumber: number,
    keys?: readonly MaskKey[],
  ): Tensor;
}

export function createOps(engine: Engine, precision: Precision = 'float32'): Ops {
  const { tf, native } = engine;
  return {
    tf,
    dense: (x, kernel, bias, transposed) =>
      addBias(engine, matMul(engine, precision, x, kernel, transposed), bias),
    matMul: (...args) => matMul(engine, precision, ...args),
    layerNorm: (...args) => layerNorm(engine, ...args),
    gelu: (x) => gelu(engine, x),
    lstm: (...args) => lstm(engine, ...args),
    reverseSequences: (...args) => reverseSequences(engine, ...args),
    inverse: (matrix) => inverse(engine, matrix),
    logDeterminant: (matrix) => logDeterminant(engine, matrix),
    scaleGradient: (...args) => scaleGradient(engine, ...args),
    segmentSum: (x, segments, count) =>
      differentiable(engine, [x], (x) => ({
        value: native([x, segments], ({ op, ints }, inputs) => [
          op('UnsortedSegmentSum', [...inputs, ints(count)]),
        ])[0],
        saved: [segments],
        gradients: (dy, [segments]) => [tf.gather(dy, segments)],
      })),
    uniform: (...args) => uniform(engine, ...args),
    dropoutMask: (...args) => dropoutMask(engine, ...args),
  };
}
