// The TensorFlow backend of the network ops. Values are tfjs tensors, so tfjs differentiates them.
import { range } from '@parlance/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import { type NetworkOps, samePadding } from '../../network/ops.js';
import type { Engine } from '../engine.js';
import type { Precision } from '../hardware.js';
import { gelu, layerNorm } from './activations.js';
import { addBias, matMul } from './dense.js';
import { lstm, reverseSequences } from './lstm.js';

type Operand = Tensor | number;

export function networkOps(engine: Engine, precision: Precision): Omit<NetworkOps<Tensor>, 'segmentSum'> {
  const { tf } = engine;
  const toFloat = (x: Tensor): Tensor => tf.cast(x, 'float32');
  /** tfjs would make every number a float, and so turn indices into floats too. */
  const binary =
    (op: (a: Operand, b: Operand) => Tensor) =>
    (...sides: [Operand, Operand]): Tensor => {
      const isInteger = sides.every((side) =>
        typeof side === 'number' ? Number.isInteger(side) : side.dtype === 'int32',
      );
      const [a, b] = sides.map((side) =>
        typeof side === 'number' ? tf.scalar(side, isInteger ? 'int32' : 'float32') : side,
      );
      return op(a, b);
    };
  /** Applies a layer for [rows, features] to a tensor of any rank. */
  const byRow = (x: Tensor, layer: (rows: Tensor) => Tensor): Tensor => {
    if (x.rank === 2) return layer(x);
    const result = layer(tf.reshape(x, [-1, x.shape.at(-1)!]));
    return tf.reshape(result, [...x.shape.slice(0, -1), result.shape[1]!]);
  };
  const dense: NetworkOps<Tensor>['dense'] = (x, kernel, bias, transposed) =>
    byRow(x, (rows) => addBias(engine, matMul(engine, precision, rows, kernel, transposed), bias));
  const floatOf = (side: Operand): Operand =>
    typeof side !== 'number' && side.dtype === 'int32' ? toFloat(side) : side;

  return {
    add: binary(tf.add),
    sub: binary(tf.sub),
    mul: binary(tf.mul),
    div: (a, b) => tf.div(floatOf(a), floatOf(b)),
    maximum: binary(tf.maximum),
    minimum: binary(tf.minimum),
    equal: (a, b) => toFloat(binary(tf.equal)(a, b)),
    less: (a, b) => toFloat(binary(tf.less)(a, b)),
    toFloat,

    relu: (x) => tf.relu(x),
    gelu: (x) => gelu(engine, x),
    tanh: (x) => tf.tanh(x),
    sigmoid: (x) => tf.sigmoid(x),
    sqrt: (x) => tf.sqrt(x),
    exp: (x) => tf.exp(x),
    log: (x) => tf.log(x),
    softmax: (x) => tf.softmax(x),

    sum: (x, axis, keepAxis) => tf.sum(x, axis, keepAxis),
    mean: (x, axis, keepAxis) => tf.mean(x, axis, keepAxis),
    max: (x, axis, keepAxis) => tf.max(x, axis, keepAxis),

    reshape: (x, shape) => tf.reshape(x, shape as number[]),
    transpose: (x, order) => tf.transpose(x, [...order]),
    expandDims: (x, axis) => tf.expandDims(x, axis),
    concat: (parts, axis) => tf.concat([...parts], axis),
    split: (x, parts, axis) => tf.split(x, parts as number | number[], axis < 0 ? axis + x.rank : axis),
    gather: (table, indices) => tf.gather(table, indices),
    range: (count) => tf.tensor1d(range(count as number), 'int32'),
    constant: ({ shape, values }) =>
      tf.tensor(values, shape, values instanceof Int32Array ? 'int32' : 'float32'),

    dense,
    matMul(a, b, transposeB) {
      const times = (left: Tensor): Tensor => matMul(engine, precision, left, b, transposeB);
      return b.rank === 2 ? byRow(a, times) : times(a);
    },
    // One product with shifted copies of the input, which follows the precision and needs no cuDNN.
    conv1d(x, kernel, bias, [before, after] = samePadding(kernel.shape[0])) {
      const [sequences, length, features] = x.shape;
      const [width, , filters] = kernel.shape;
      const steps = length + before + after - width + 1;
      const padded = tf.pad(x, [
        [0, 0],
        [before, after],
        [0, 0],
      ]);
      const shifts = range(width).map((shift) =>
        tf.slice(padded, [0, shift, 0], [sequences, steps, features]),
      );
      return dense(tf.concat(shifts, 2), tf.reshape(kernel, [-1, filters]), bias);
    },
    layerNorm: (x, ...rest) => byRow(x, (rows) => layerNorm(engine, rows, ...rest)),
    lstm: (...args) => lstm(engine, ...args),
    reverseSequences: (...args) => reverseSequences(engine, ...args),
  };
}
