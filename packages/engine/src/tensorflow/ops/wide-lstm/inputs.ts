// The two forms of an LSTM's input: every step in full, or rows of a table.
import type { NativeTensor } from '../../native/attributes.js';
import type { NativeOps } from '../../native/native-ops.js';
import { shorthands } from './shorthands.js';

/** The LSTM's input, and the part of its kernel that reads it. */
export interface Inputs {
  /** What the input adds to the gates [sequences, 4 · hidden] at each step. */
  products(): NativeTensor[];
  /** From the gradients at each step's gates. */
  gradients(atGates: NativeTensor[]): Record<'atInput' | 'atFromInput' | 'atBias', NativeTensor>;
}

export function givenInFull(ops: NativeOps, x: NativeTensor, fromInput: NativeTensor): Inputs {
  const { product, reshape, byStep, join, total } = shorthands(ops);
  const inputs = byStep(x);
  return {
    products: () => inputs.map((now) => product([now, fromInput], false, false)),
    gradients(atGates) {
      const atInputs = atGates.map((now) => product([now, fromInput], false, true));
      return {
        atInput: reshape(join(atInputs, 0), ...x.shape),
        atFromInput: total(atGates.map((now, step) => product([inputs[step], now], true, false))),
        atBias: total(atGates.map((now) => ops.op('BiasAddGrad', [now]))),
      };
    },
  };
}

/** Each row of the table is multiplied once, and every step looks up its rows in the result. */
export function lookedUp(
  ops: NativeOps,
  table: NativeTensor,
  fromInput: NativeTensor,
  indices: NativeTensor,
): Inputs {
  const { op, ints } = ops;
  const { product, reshape, byStep, join } = shorthands(ops);
  const [steps, sequences] = indices.shape;
  return {
    products() {
      const ofRows = product([table, fromInput], false, false);
      return byStep(indices).map((now) => op('GatherV2', [ofRows, now, ints(0)]));
    },
    gradients(atGates) {
      // Sequence by sequence, since a sequence's rows tend to lie together in the table.
      const atPlaces = reshape(join(atGates, 1), sequences, steps, -1);
      const rows = op('Transpose', [indices, ints([1, 0])]);
      const atRows = op('UnsortedSegmentSum', [atPlaces, rows, ints(table.shape[0])]);
      return {
        atInput: product([atRows, fromInput], false, true),
        atFromInput: op('BatchMatMulV2', [table, atRows], { adj_x: true }),
        atBias: op('BiasAddGrad', [atRows]),
      };
    },
  };
}
