// The ONNX backend: each op adds nodes of standard operators to a graph.
import { range } from '@parlance/core';
import { ONNX_TYPES, type OnnxAttributes, type OnnxGraph } from './graph.js';
import type { TensorData } from '../tensor-data.js';
import {
  type Shape,
  UNNAMED,
  axisOf,
  broadcast,
  clash,
  describeShape,
  remainingSize,
  totalSize,
} from './shapes.js';
import { type NetworkOps, type Size, samePadding } from '../network/ops.js';

export interface OnnxValue {
  /** Its name in the graph. */
  readonly id: string;
  readonly shape: Shape;
  readonly type: 'float32' | 'int32';
  /** Set if it is one of the network's weights. */
  readonly weight?: string;
}

/** Writes a dense layer on `x` [rows, in] in its own way, or returns nothing to leave it as it is. */
export type DenseWriter = (graph: OnnxGraph, x: string, kernel: string, bias: string) => string | undefined;

export interface OnnxOps extends NetworkOps<OnnxValue> {
  /** Takes in a value that was added to the graph directly. */
  adopt(id: string, shape: Shape, type: OnnxValue['type']): OnnxValue;
}

/** ONNX orders an LSTM's gates input, output, forget, candidate. These are their places in our weights. */
const GATES = [0, 3, 1, 2];

export function createOnnxOps(graph: OnnxGraph, writeDense?: DenseWriter): OnnxOps {
  /** For each named size, a value that has it, and on which axis. */
  const sources = new Map<string, { id: string; axis: number }>();

  const adopt: OnnxOps['adopt'] = (id, sizes, type) => {
    const shape = sizes.map((size, axis) => (size === UNNAMED ? `${id}[${axis}]` : size));
    shape.forEach((size, axis) => {
      if (typeof size === 'string' && !sources.has(size)) sources.set(size, { id, axis });
    });
    return { id, shape, type };
  };
  const node = (
    op: string,
    inputs: readonly (OnnxValue | string)[],
    shape: Shape,
    attributes: OnnxAttributes = {},
    type = (inputs[0] as OnnxValue).type,
  ): OnnxValue => {
    const ids = inputs.map((input) => (typeof input === 'string' ? input : input.id));
    return adopt(graph.op(op, ids, attributes), shape, type);
  };
  /** The sizes as an int64 vector. */
  const sizesOf = (shape: Shape): string => {
    if (shape.every((size) => typeof size === 'number')) return graph.integers(...shape);
    const parts = shape.map((size) => {
      if (typeof size === 'number') return graph.integers(size);
      const source = sources.get(size);
      if (!source) throw new Error(`"${size}" is not a size of any tensor.`);
      return graph.op('Shape', [source.id], { start: source.axis, end: source.axis + 1 });
    });
    return graph.op('Concat', parts, { axis: 0 });
  };
  const constant = (data: TensorData<Float32Array | Int32Array>): OnnxValue =>
    adopt(graph.constant(data), data.shape, data.values instanceof Int32Array ? 'int32' : 'float32');
  const scalar = (value: number, type: OnnxValue['type']): OnnxValue =>
    constant({ shape: [], values: (type === 'int32' ? Int32Array : Float32Array).of(value) });
  const toFloat = (x: OnnxValue): OnnxValue =>
    node('Cast', [x], x.shape, { to: ONNX_TYPES.float32 }, 'float32');

  const unary = (op: string) => (x: OnnxValue) => node(op, [x], x.shape);
  const binary =
    (op: string) =>
    (...given: [OnnxValue | number, OnnxValue | number]): OnnxValue => {
      // As on TensorFlow, a number takes the other side's type, and int32 gives way to float32.
      const isInteger = given.every((side) =>
        typeof side === 'number' ? Number.isInteger(side) : side.type === 'int32',
      );
      const type = isInteger && op !== 'Div' ? 'int32' : 'float32';
      const [a, b] = given.map((side) =>
        typeof side === 'number' ? scalar(side, type) : side.type === type ? side : toFloat(side),
      );
      return node(op, [a, b], broadcast(a.shape, b.shape));
    };
  const reduce =
    (op: string) =>
    (x: OnnxValue, given: number, keepAxis = false): OnnxValue => {
      const axis = axisOf(given, x.shape.length);
      const shape = keepAxis ? x.shape.with(axis, 1) : x.shape.toSpliced(axis, 1);
      const keepdims = Number(keepAxis);
      // In opset 17, only ReduceSum takes its axes as an input.
      return op === 'ReduceSum'
        ? node(op, [x, graph.integers(axis)], shape, { keepdims })
        : node(op, [x], shape, { axes: [axis], keepdims });
    };
  const swapLastAxes = (x: OnnxValue): OnnxValue => {
    const rank = x.shape.length;
    return ops.transpose(x, [...range(rank - 2), rank - 1, rank - 2]);
  };
  const productShape = (a: OnnxValue, b: OnnxValue): Shape => {
    if (clash(a.shape.at(-1)!, b.shape.at(-2)!)) {
      throw new Error(`${describeShape(a.shape)} cannot be multiplied by ${describeShape(b.shape)}.`);
    }
    return [...a.shape.slice(0, -1), b.shape.at(-1)!];
  };

  const ops: OnnxOps = {
    adopt,
    constant,
    toFloat,
    add: binary('Add'),
    sub: binary('Sub'),
    mul: binary('Mul'),
    div: binary('Div'),
    maximum: binary('Max'),
    minimum: binary('Min'),
    equal: (a, b) => toFloat(binary('Equal')(a, b)),
    less: (a, b) => toFloat(binary('Less')(a, b)),

    relu: unary('Relu'),
    // Written in the order that ONNX Runtime recognises and fuses.
    gelu: (x) => ops.mul(ops.mul(x, ops.add(unary('Erf')(ops.div(x, Math.SQRT2)), 1)), 0.5),
    tanh: unary('Tanh'),
    sigmoid: unary('Sigmoid'),
    sqrt: unary('Sqrt'),
    exp: unary('Exp'),
    log: unary('Log'),
    softmax: (x) => node('Softmax', [x], x.shape, { axis: -1 }),

    sum: reduce('ReduceSum'),
    mean: reduce('ReduceMean'),
    max: reduce('ReduceMax'),
    // A product with a table of who belongs where adds in a fixed order, which a scatter on several threads does not.
    segmentSum: (x, segments, count) =>
      ops.matMul(ops.equal(ops.expandDims(ops.range(count), 1), segments), x),

    reshape(x, sizes) {
      const shape = sizes.map((size) => (size === -1 ? remainingSize(x.shape, sizes) : size));
      const isOneUnknown = shape.filter((size) => typeof size === 'string').length === 1;
      const target = isOneUnknown ? shape.map((size) => (typeof size === 'string' ? -1 : size)) : sizes;
      return node('Reshape', [x, sizesOf(target)], shape);
    },
    transpose: (x, order) =>
      node(
        'Transpose',
        [x],
        order.map((axis) => x.shape[axis]),
        { perm: [...order] },
      ),
    expandDims(x, given) {
      const axis = axisOf(given, x.shape.length + 1);
      return node('Unsqueeze', [x, graph.integers(axis)], x.shape.toSpliced(axis, 0, 1));
    },
    concat(parts, given) {
      const axis = axisOf(given, parts[0].shape.length);
      const size = totalSize(parts.map(({ shape }) => shape[axis]));
      return node('Concat', parts, parts[0].shape.with(axis, size), { axis });
    },
    split(x, parts, given) {
      const axis = axisOf(given, x.shape.length);
      const whole = x.shape[axis];
      const isEven = typeof parts === 'number';
      const sizes = isEven
        ? range(parts).map(() => (typeof whole === 'number' ? whole / parts : UNNAMED))
        : parts;
      return graph
        .ops(sizes.length, 'Split', isEven ? [x.id] : [x.id, graph.integers(...parts)], { axis })
        .map((id, part) => adopt(id, x.shape.with(axis, sizes[part]), x.type));
    },
    gather: (table, indices) => node('Gather', [table, indices], [...indices.shape, ...table.shape.slice(1)]),
    range(count: Size) {
      const limit = graph.op('Cast', [graph.op('Squeeze', [sizesOf([count])])], { to: ONNX_TYPES.int32 });
      return node('Range', [scalar(0, 'int32'), limit, scalar(1, 'int32')], [count]);
    },

    dense(x, given, bias, transposed) {
      const kernel = transposed ? swapLastAxes(given) : given;
      const shape = productShape(x, kernel);
      if (x.shape.length !== 2) {
        return ops.reshape(ops.dense(ops.reshape(x, [-1, kernel.shape[0]]), kernel, bias), shape);
      }
      const own = kernel.weight && bias.weight && writeDense?.(graph, x.id, kernel.weight, bias.weight);
      return own ? adopt(own, shape, 'float32') : node('Gemm', [x, kernel, bias], shape);
    },
    matMul(a, given, transposeB) {
      const b = transposeB ? swapLastAxes(given) : given;
      return node('MatMul', [a, b], productShape(a, b));
    },
    conv1d(x, kernel, bias, padding = samePadding(kernel.shape[0] as number)) {
      const [sequences, , filters] = productShape(x, kernel);
      const growth = padding[0] + padding[1] - (kernel.shape[0] as number) + 1;
      const steps = growth === 0 ? x.shape[1] : totalSize([x.shape[1], growth]);
      const operands = [swapLastAxes(x), ops.transpose(kernel, [2, 1, 0]), bias];
      return swapLastAxes(node('Conv', operands, [sequences, filters, steps], { pads: [...padding] }));
    },
    layerNorm: (x, scale, shift, epsilon) =>
      node('LayerNormalization', [x, scale, shift], x.shape, { axis: -1, epsilon: { float: epsilon } }),
    lstm(given, kernel, bias, indices) {
      const x = indices ? ops.gather(given, indices) : given;
      // ONNX Runtime rearranges the weights once, when it opens the graph.
      const [rows, columns] = kernel.shape as number[];
      const hidden = columns / 4;
      const units = Int32Array.from(
        GATES.flatMap((gate) => range(hidden).map((unit) => gate * hidden + unit)),
      );
      const order = constant({ shape: [1, columns], values: units });
      const [fromInput, fromState] = ops.split(
        ops.gather(swapLastAxes(kernel), order),
        [rows - hidden, hidden],
        2,
      );
      const noStateBias = constant({ shape: [1, columns], values: new Float32Array(columns) });
      const biases = ops.concat([ops.gather(bias, order), noStateBias], 1);
      const states = graph.op('LSTM', [x.id, fromInput.id, fromState.id, biases.id], { hidden_size: hidden });
      return node('Squeeze', [states, graph.integers(1)], x.shape.with(2, hidden), {}, 'float32');
    },
    reverseSequences(x, lengths) {
      const counts = graph.op('Cast', [lengths.id], { to: ONNX_TYPES.int64 });
      return node('ReverseSequence', [x, counts], x.shape, { time_axis: 0, batch_axis: 1 });
    },
  };
  return ops;
}
