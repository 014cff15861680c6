// An LSTM written out step by step, for thousands of short sequences on a CPU.
//
// Most of an LSTM's work is the product of its inputs and weights. Here that is made once for each row of a table,
// and every step looks up its rows in the result.
import { range } from '@parlance/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import type { NativeTensor } from '../native/attributes.js';
import { differentiable } from './differentiable.js';
import type { NativeOps } from '../native/native-ops.js';

/** `table` is [rows, input], and `indices` [steps, sequences] name its rows. The rest is as for `lstm`. */
export function wideLstm(
  engine: Engine,
  table: Tensor,
  kernel: Tensor,
  bias: Tensor,
  indices: Tensor,
): Tensor {
  const { tf, native } = engine;
  const parts = tf.split(kernel, [table.shape[1]!, bias.size / 4]);
  return differentiable(engine, [table, ...parts, bias], (table, fromInput, fromState, bias) => {
    const shared = [indices, table, fromInput, fromState];
    const [value, ...kept] = native([bias, ...shared], forward);
    return { value, saved: [...shared, ...kept], gradients: (dy, saved) => native([dy, ...saved], backward) };
  });
}

type Two = [NativeTensor, NativeTensor];

/** What each step keeps for the backward pass, in this order. */
type Kept = [gates: NativeTensor, cell: NativeTensor, cellBefore: NativeTensor, stateBefore: NativeTensor];
const KEPT = 4;

interface Shorthands {
  add: (...sides: Two) => NativeTensor;
  mul: (...sides: Two) => NativeTensor;
  product: (sides: Two, flipA: boolean, flipB: boolean) => NativeTensor;
  reshape: (x: NativeTensor, ...shape: number[]) => NativeTensor;
  byStep: (x: NativeTensor) => NativeTensor[];
  /** The input, forget, candidate and output gate, from [sequences, 4 · hidden]. */
  byGate: (x: NativeTensor) => NativeTensor[];
  join: (parts: NativeTensor[], axis: number) => NativeTensor;
  filled: (value: number, ...shape: number[]) => NativeTensor;
}

function shorthands({ op, multiple, ints, float }: NativeOps): Shorthands {
  return {
    add: (...sides) => op('AddV2', sides),
    mul: (...sides) => op('Mul', sides),
    product: (sides, flipA, flipB) => op('MatMul', sides, { transpose_a: flipA, transpose_b: flipB }),
    reshape: (x, ...shape) => op('Reshape', [x, ints(shape)]),
    byStep: (x) => multiple('Unpack', x.shape[0], [x], { num: x.shape[0] }),
    byGate(x) {
      const size = [x.shape[0], x.shape[1] / 4];
      return range(4).map((gate) => op('Slice', [x, ints([0, gate * size[1]]), ints(size)]));
    },
    join: (parts, axis) =>
      op('ConcatV2', [...parts, ints(axis)], {
        N: parts.length,
        T: { type: 'float32' },
        Tidx: { type: 'int32' },
      }),
    filled: (value, ...shape) => op('Fill', [ints(shape), float(value)]),
  };
}

function forward(
  ops: NativeOps,
  [bias, indices, table, fromInput, fromState]: NativeTensor[],
): NativeTensor[] {
  const { op, ints } = ops;
  const { add, mul, product, reshape, byStep, byGate, join, filled } = shorthands(ops);
  const [steps, sequences] = indices.shape;
  const [hidden] = fromState.shape;
  // The sigmoid of x is ½ tanh(½ x) + ½, so one loop can give all four gates.
  const [scales, shifts] = [
    [0.5, 0.5, 1, 0.5],
    [0.5, 0.5, 0, 0.5],
  ].map((ofGates) =>
    join(
      ofGates.map((value) => filled(value, hidden)),
      0,
    ),
  );
  const ofRows = product([table, fromInput], false, false); // [rows, 4 · hidden]
  const [states, kept]: NativeTensor[][] = [[], []];
  let cell = filled(0, sequences, hidden);
  let state = cell;
  for (const now of byStep(indices)) {
    const ofInput = add(op('GatherV2', [ofRows, now, ints(0)]), bias);
    const total = add(ofInput, product([state, fromState], false, false));
    const gates = add(mul(op('Tanh', [mul(total, scales)]), scales), shifts);
    const [input, forget, candidate, output] = byGate(gates);
    const nextCell = add(mul(forget, cell), mul(input, candidate));
    kept.push(...([gates, nextCell, cell, state] satisfies Kept));
    cell = nextCell;
    state = mul(output, op('Tanh', [cell]));
    states.push(state);
  }
  return [reshape(join(states, 0), steps, sequences, hidden), ...kept];
}

function backward(
  ops: NativeOps,
  [dy, indices, table, fromInput, fromState, ...kept]: NativeTensor[],
): NativeTensor[] {
  const { op, ints } = ops;
  const { add, mul, product, reshape, byStep, byGate, join, filled } = shorthands(ops);
  const [steps, sequences, hidden] = dy.shape;
  const atStates = byStep(dy);
  const atGates: NativeTensor[] = [];
  let atFromState = filled(0, hidden, 4 * hidden);
  let fromNextCell = filled(0, sequences, hidden);
  let fromNextState = fromNextCell;
  for (const step of range(steps).reverse()) {
    const [gates, cell, cellBefore, stateBefore] = kept.slice(step * KEPT, (step + 1) * KEPT) as Kept;
    const [input, forget, candidate, output] = byGate(gates);
    const squashedCell = op('Tanh', [cell]);
    const atState = add(atStates[step], fromNextState);
    const atCell = add(op('TanhGrad', [squashedCell, mul(atState, output)]), fromNextCell);
    const atEachGate = [
      op('SigmoidGrad', [input, mul(atCell, candidate)]),
      op('SigmoidGrad', [forget, mul(atCell, cellBefore)]),
      op('TanhGrad', [candidate, mul(atCell, input)]),
      op('SigmoidGrad', [output, mul(atState, squashedCell)]),
    ];
    atGates[step] = join(atEachGate, 1);
    atFromState = add(atFromState, product([stateBefore, atGates[step]], true, false));
    fromNextState = product([atGates[step], fromState], false, true);
    fromNextCell = mul(atCell, forget);
  }
  // Sequence by sequence, since a sequence's rows tend to lie together in the table.
  const atPlaces = reshape(join(atGates, 1), sequences, steps, -1);
  const rows = op('Transpose', [indices, ints([1, 0])]);
  const atRows = op('UnsortedSegmentSum', [atPlaces, rows, ints(table.shape[0])]);
  return [
    product([atRows, fromInput], false, true),
    op('BatchMatMulV2', [table, atRows], { adj_x: true }),
    atFromState,
    op('BiasAddGrad', [atRows]),
  ];
}
