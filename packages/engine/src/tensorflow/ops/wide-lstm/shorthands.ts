// Short names for the TensorFlow ops that the written-out LSTM is made of.
import { range } from '@parlance/core';
import type { NativeTensor } from '../../native/attributes.js';
import type { NativeOps } from '../../native/native-ops.js';

type Two = [NativeTensor, NativeTensor];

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
  total: (parts: NativeTensor[]) => NativeTensor;
}

export function shorthands({ op, multiple, ints, float }: NativeOps): Shorthands {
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
    total: (parts) => parts.reduceRight((sum, part) => op('AddV2', [sum, part])),
  };
}
