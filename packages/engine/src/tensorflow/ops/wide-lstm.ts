// An LSTM written out step by step, for thousands of short sequences on a CPU.
//
// TensorFlow's fused op copies its input three times and reads each gate as columns of a matrix. Here a step's
// values are [units, sequences], so that a gate is one stretch of memory, and the input is only ever multiplied.
import { range } from '@parlance/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import type { NativeTensor } from '../native/attributes.js';
import { differentiable } from './differentiable.js';
import type { NativeOps } from '../native/native-ops.js';

/** What each step keeps for the backward pass, in this order. */
type Kept = [
  input: NativeTensor,
  forget: NativeTensor,
  candidate: NativeTensor,
  output: NativeTensor,
  squashedCell: NativeTensor,
  cellBefore: NativeTensor,
  stateBefore: NativeTensor,
];
const KEPT = 7;

/** It takes and gives what `lstm` does. */
export function wideLstm(engine: Engine, x: Tensor, kernel: Tensor, bias: Tensor): Tensor {
  const { tf, native } = engine;
  const features = x.shape[2]!;
  // The bias is one more row of the recurrent weights, which meets a row of ones under the state.
  const parts = tf.split(tf.concat([kernel, tf.expandDims(bias, 0)]), [features, bias.size / 4 + 1]);
  return differentiable(engine, [x, ...parts], (...inputs) => {
    const [value, ...kept] = native(inputs, forward);
    return { value, saved: [...inputs, ...kept], gradients: (dy, saved) => native([dy, ...saved], backward) };
  });
}

type Two = [NativeTensor, NativeTensor];

interface Shorthands {
  add: (...sides: Two) => NativeTensor;
  mul: (...sides: Two) => NativeTensor;
  product: (sides: Two, flipA: boolean, flipB: boolean) => NativeTensor;
  /** For [batch, rows, columns]. With a flipped side, oneDNN's kernel for it is faster than that for one matrix. */
  batchProduct: (sides: Two, flipA: boolean, flipB: boolean) => NativeTensor;
  reshape: (x: NativeTensor, ...shape: number[]) => NativeTensor;
  transpose: (x: NativeTensor, ...order: number[]) => NativeTensor;
  cut: (x: NativeTensor, count: number) => NativeTensor[];
  join: (parts: NativeTensor[], axis: number) => NativeTensor;
  filled: (value: number, ...shape: number[]) => NativeTensor;
}

function shorthands({ op, multiple, ints, float }: NativeOps): Shorthands {
  return {
    add: (...sides) => op('AddV2', sides),
    mul: (...sides) => op('Mul', sides),
    product: (sides, flipA, flipB) => op('MatMul', sides, { transpose_a: flipA, transpose_b: flipB }),
    batchProduct: (sides, flipA, flipB) => op('BatchMatMulV2', sides, { adj_x: flipA, adj_y: flipB }),
    reshape: (x, ...shape) => op('Reshape', [x, ints(shape)]),
    transpose: (x, ...order) => op('Transpose', [x, ints(order)]),
    cut: (x, count) => multiple('Split', count, [ints(0), x], { num_split: count }),
    join: (parts, axis) =>
      op('ConcatV2', [...parts, ints(axis)], {
        N: parts.length,
        T: { type: 'float32' },
        Tidx: { type: 'int32' },
      }),
    filled: (value, ...shape) => op('Fill', [ints(shape), float(value)]),
  };
}

function forward(ops: NativeOps, [x, fromInput, fromState]: NativeTensor[]): NativeTensor[] {
  const { add, mul, product, batchProduct, reshape, transpose, cut, join, filled } = shorthands(ops);
  const [steps, sequences, features] = x.shape;
  const hidden = fromInput.shape[1] / 4;
  const toGates = reshape(transpose(fromInput, 1, 0), 1, -1, features);
  const ones = filled(1, 1, sequences);
  const [states, kept]: NativeTensor[][] = [[], []];
  let cell = filled(0, hidden, sequences);
  let state = cell;
  // Cut as whole steps, which begin at multiples of 64 bytes. Rows of features do not, and would be copied.
  for (const now of cut(x, steps)) {
    const stateBefore = join([state, ones], 0);
    const ofInput = cut(reshape(batchProduct([toGates, now], false, true), -1, sequences), 4);
    const ofState = cut(product([fromState, stateBefore], true, false), 4);
    const [input, forget, candidate, output] = range(4).map((gate) =>
      ops.op(gate === 2 ? 'Tanh' : 'Sigmoid', [add(ofInput[gate], ofState[gate])]),
    );
    const cellBefore = cell;
    cell = add(mul(forget, cell), mul(input, candidate));
    const squashedCell = ops.op('Tanh', [cell]);
    state = mul(output, squashedCell);
    states.push(transpose(state, 1, 0));
    kept.push(...([input, forget, candidate, output, squashedCell, cellBefore, stateBefore] satisfies Kept));
  }
  return [reshape(join(states, 0), steps, sequences, hidden), ...kept];
}

function backward(ops: NativeOps, [dy, x, fromInput, fromState, ...kept]: NativeTensor[]): NativeTensor[] {
  const { op, ints } = ops;
  const { add, mul, product, batchProduct, reshape, transpose, cut, join, filled } = shorthands(ops);
  const [steps, sequences, hidden] = dy.shape;
  const recurrent = op('Slice', [fromState, ints([0, 0]), ints([hidden, 4 * hidden])]);
  const [inputs, atStates] = [x, dy].map((all) => cut(all, steps).map((now) => reshape(now, sequences, -1)));
  const [atGates, atFromInput, atFromState]: NativeTensor[][] = [[], [], []];
  let fromNextCell = filled(0, hidden, sequences);
  let fromNextState = fromNextCell;
  for (const step of range(steps).reverse()) {
    const own = kept.slice(step * KEPT, (step + 1) * KEPT) as Kept;
    const [input, forget, candidate, output, squashedCell, cellBefore, stateBefore] = own;
    const atState = add(transpose(atStates[step], 1, 0), fromNextState);
    const atCell = add(op('TanhGrad', [squashedCell, mul(atState, output)]), fromNextCell);
    const gates = [
      op('SigmoidGrad', [input, mul(atCell, candidate)]),
      op('SigmoidGrad', [forget, mul(atCell, cellBefore)]),
      op('TanhGrad', [candidate, mul(atCell, input)]),
      op('SigmoidGrad', [output, mul(atState, squashedCell)]),
    ];
    atGates[step] = join(gates, 0);
    atFromInput.push(product([atGates[step], inputs[step]], false, false));
    atFromState.push(batchProduct([stateBefore, atGates[step]], false, true));
    fromNextState = product([recurrent, atGates[step]], false, false);
    fromNextCell = mul(atCell, forget);
  }
  const total = (parts: NativeTensor[]): NativeTensor => parts.reduce((sum, part) => add(sum, part));
  const atAllGates = reshape(join(atGates, 0), steps, 4 * hidden, sequences);
  return [
    batchProduct([atAllGates, fromInput], true, true),
    transpose(total(atFromInput), 1, 0),
    total(atFromState),
  ];
}
