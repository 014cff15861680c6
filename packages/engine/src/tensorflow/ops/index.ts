// The network ops on TensorFlow, and those that only training needs.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { NetworkOps } from '../../network/ops.js';
import type { Engine, Tfjs } from '../engine.js';
import type { Precision } from '../hardware.js';
import { differentiable, scaleGradient } from './differentiable.js';
import { type MaskKey, dropoutMask } from './dropout-mask.js';
import { inverse, logDeterminant } from './linear-algebra.js';
import { networkOps } from './network.js';
import { uniform } from './random.js';

/** `dense`, `matMul` and `conv1d` multiply in the ops' precision. `tf.matMul` is always float32. */
export interface Ops extends NetworkOps<Tensor> {
  /** TensorFlow.js. An encoder that uses it cannot be written as ONNX. */
  readonly tf: Tfjs;
  segmentSum(x: Tensor, segments: Tensor, count: number): Tensor;
  inverse(matrix: Tensor): Tensor;
  logDeterminant(matrix: Tensor): Tensor;
  scaleGradient(x: Tensor, factor: number): Tensor;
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

/** The ops of networks and losses, on TensorFlow. Matrix products are made at `precision`. */
export function createOps(engine: Engine, precision: Precision = 'float32'): Ops {
  const { tf, native } = engine;
  return {
    tf,
    ...networkOps(engine, precision),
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
