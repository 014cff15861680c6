// An LSTM written out step by step, for thousands of short sequences on a CPU.
import { range } from '@parlance/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../../engine.js';
import type { NativeTensor } from '../../native/attributes.js';
import { differentiable } from '../differentiable.js';
import type { NativeOps } from '../../native/native-ops.js';
import { type Inputs, givenInFull, lookedUp } from './inputs.js';
import { shorthands } from './shorthands.js';

/** It takes and gives what `lstm` does. */
export function wideLstm(engine: Engine, x: Tensor, kernel: Tensor, bias: Tensor, indices?: Tensor): Tensor {
  const { tf, native } = engine;
  const parts = tf.split(kernel, [x.shape.at(-1)!, bias.size / 4]);
  const operands = indices ? [indices] : [];
  const inputsOf = (ops: NativeOps, [x, fromInput, indices]: NativeTensor[]): Inputs =>
    indices ? lookedUp(ops, x, fromInput, indices) : givenInFull(ops, x, fromInput);
  return differentiable(engine, [x, ...parts, bias], (x, fromInput, fromState, bias) => {
    const given = [x, fromInput, ...operands];
    const [value, ...kept] = native([fromState, bias, ...given], (ops, [fromState, bias, ...rest]) =>
      forward(ops, inputsOf(ops, rest), fromState, bias),
    );
    return {
      value,
      saved: [fromState, ...given, ...kept],
      gradients: (dy, saved) =>
        native([dy, ...saved], (ops, [dy, fromState, ...rest]) =>
          backward(ops, inputsOf(ops, rest.slice(0, given.length)), fromState, dy, rest.slice(given.length)),
        ),
    };
  });
}

/** What each step keeps for the backward pass, in this order. */
type Kept = [gates: NativeTensor, cell: NativeTensor, cellBefore: NativeTensor, stateBefore: NativeTensor];
const KEPT = 4;

function forward(
  ops: NativeOps,
  inputs: Inputs,
  fromState: NativeTensor,
  bias: NativeTensor,
): NativeTensor[] {
  const { op } = ops;
  const { add, mul, product, reshape, byGate, join, filled } = shorthands(ops);
  const ofInputs = inputs.products();
  const [sequences] = ofInputs[0].shape;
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
  const [states, kept]: NativeTensor[][] = [[], []];
  let cell = filled(0, sequences, hidden);
  let state = cell;
  for (const ofInput of ofInputs) {
    const total = add(add(ofInput, bias), product([state, fromState], false, false));
    const gates = add(mul(op('Tanh', [mul(total, scales)]), scales), shifts);
    const [input, forget, candidate, output] = byGate(gates);
    const nextCell = add(mul(forget, cell), mul(input, candidate));
    kept.push(...([gates, nextCell, cell, state] satisfies Kept));
    cell = nextCell;
    state = mul(output, op('Tanh', [cell]));
    states.push(state);
  }
  return [reshape(join(states, 0), -1, sequences, hidden), ...kept];
}

function backward(
  ops: NativeOps,
  inputs: Inputs,
  fromState: NativeTensor,
  dy: NativeTensor,
  kept: NativeTensor[],
): NativeTensor[] {
  const { op } = ops;
  const { add, mul, product, byStep, byGate, join, filled } = shorthands(ops);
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
  const { atInput, atFromInput, atBias } = inputs.gradients(atGates);
  return [atInput, atFromInput, atFromState, atBias];
}
