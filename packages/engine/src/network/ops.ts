// The ops that a network is written in. One backend runs them on TensorFlow, and another writes them as ONNX.
import type { TensorData } from '../tensor-data.js';

/**
 * The length of an axis. One that differs from call to call, such as the batch, is a name when the network is written
 * as ONNX. So pass sizes on to `reshape` and `range`, and do no arithmetic on them.
 */
export type Size = number | string;

/** A float32 or int32 tensor whose values cannot be read. */
export interface Value {
  readonly shape: readonly Size[];
}

/** Axes count from 0, or from the end if negative. Ops on two values broadcast them as NumPy does. */
export interface NetworkOps<V extends Value = Value> {
  /** Both sides are float32, or both int32. The same holds for `sub`, `mul`, `maximum` and `minimum`. */
  add(a: V | number, b: V | number): V;
  sub(a: V | number, b: V | number): V;
  mul(a: V | number, b: V | number): V;
  div(a: V | number, b: V | number): V;
  maximum(a: V | number, b: V | number): V;
  minimum(a: V | number, b: V | number): V;
  /** 1.0 where a = b, and 0.0 elsewhere. It has no gradient, so use it on inputs. */
  equal(a: V | number, b: V | number): V;
  /** 1.0 where a < b, and 0.0 elsewhere. It has no gradient, so use it on inputs. */
  less(a: V | number, b: V | number): V;
  toFloat(x: V): V;

  relu(x: V): V;
  /** The exact form, with erf. */
  gelu(x: V): V;
  tanh(x: V): V;
  sigmoid(x: V): V;
  sqrt(x: V): V;
  exp(x: V): V;
  log(x: V): V;
  /** Over the last axis. */
  softmax(x: V): V;

  /** The axis is dropped, unless `keepAxis` leaves it with length 1. The same holds for `mean` and `max`. */
  sum(x: V, axis: number, keepAxis?: boolean): V;
  mean(x: V, axis: number, keepAxis?: boolean): V;
  max(x: V, axis: number, keepAxis?: boolean): V;
  /** Adds up the rows of `x` [rows, features] by their int32 `segments` [rows], into `count` rows. */
  segmentSum(x: V, segments: V, count: Size): V;

  /** One size may be -1, for whatever is left. */
  reshape(x: V, shape: readonly Size[]): V;
  /** Axis i of the result is axis `order[i]` of `x`. */
  transpose(x: V, order: readonly number[]): V;
  /** Adds an axis of length 1. */
  expandDims(x: V, axis: number): V;
  concat(parts: readonly V[], axis: number): V;
  /** Cuts an axis into this many equal parts, or into parts of these sizes. */
  split(x: V, parts: number | readonly number[], axis: number): V[];
  /** The rows of `table` that the int32 `indices` name: an embedding lookup. */
  gather(table: V, indices: V): V;
  /** 0, 1, …, `count` − 1, as int32. */
  range(count: Size): V;
  constant(data: TensorData<Float32Array | Int32Array>): V;

  /** x · kernel + bias over the last axis of `x`. The kernel is [in, out], or [out, in] if `transposed`. */
  dense(x: V, kernel: V, bias: V, transposed?: boolean): V;
  /** a · b, or a · bᵀ, over the last two axes. Any leading axes must be equal, unless `b` is one matrix. */
  matMul(a: V, b: V, transposeB?: boolean): V;
  /**
   * [sequences, steps, in] → [sequences, steps, out], for a kernel [width, in, out]. `padding` gives the zeros before
   * and after each sequence. By default they keep its length.
   */
  conv1d(x: V, kernel: V, bias: V, padding?: readonly [number, number]): V;
  /** Over the last axis. */
  layerNorm(x: V, scale: V, shift: V, epsilon: number): V;
  /**
   * [steps, sequences, in] → [steps, sequences, hidden], from a zero state. `kernel` is [in + hidden, 4 · hidden]
   * and `bias` [4 · hidden], with the gates in the order input, forget, candidate, output.
   *
   * With int32 `indices` [steps, sequences], `x` is a table [rows, in] and the input is `gather(x, indices)`. That can
   * train much faster, since a row that is read often need be multiplied by the kernel only once.
   */
  lstm(x: V, kernel: V, bias: V, indices?: V): V;
  /** Reverses the first `lengths[i]` steps of each sequence in [steps, sequences, …], for a backward LSTM. */
  reverseSequences(x: V, lengths: V): V;
}

/** Dropout in training. When a model is used or exported, it changes nothing. */
export interface NetworkDropout<V extends Value = Value> {
  /**
   * Zeroes a share `rate` of `x` and scales up the rest. The mask has `x`'s shape unless `shape` is given, in which
   * case it is broadcast.
   *
   * The mask's first axis is taken to be the documents, and each gets the same mask however its batch is divided
   * among chunks and workers. For any other axis, `keys` must say what stands there: int32 ids, one for each row, or
   * a list of ids and the axes that they span. Equal ids get equal masks.
   */
  apply(x: V, rate: number, shape?: readonly Size[], keys?: V | readonly { ids: V; axes: number[] }[]): V;
}

export const NO_DROPOUT: NetworkDropout = { apply: (x) => x };

/** The padding that keeps a sequence's length. An even width has one more zero after than before, as in PyTorch. */
export function samePadding(width: number): [number, number] {
  return [(width - 1) >> 1, width >> 1];
}
