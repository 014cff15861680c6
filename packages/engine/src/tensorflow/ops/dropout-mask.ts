// Dropout masks that do not depend on how a batch is cut into chunks, shared among workers or padded.
//
// Each place along each axis gets an odd pseudo-random 32-bit number, from the seed and from what stands at that
// place. An element's number is the product of its axes' numbers, which wraps around, and it decides whether the
// element is kept. That is multiply-shift hashing, at one product for each element.
import { Random, range } from '@parlance/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';
import type { NativeTensor } from '../native/attributes.js';
import type { NativeOps } from '../native/native-ops.js';

/** Says what stands along some axes of a mask, such as which token. Equal `ids` get equal masks. */
export interface MaskKey {
  /** int32, with one value for each place along `axes`. */
  ids: Tensor;
  /** In rising order. */
  axes: number[];
}

/** Spreads seeds that are close together over all 32 bits. */
const SEED_SPREAD = 0x9e3779b1;

/**
 * 0 at a share `rate` of the places, and 1 / (1 − rate) at the others. `seed` is an int32 pair: the step's seed, and
 * the place in the whole batch of this chunk's first document. `maskNumber` tells the masks of one pass apart.
 * Without `keys`, axis 0 is taken to be the chunk's documents.
 */
export function dropoutMask(
  { native }: Engine,
  shape: number[],
  rate: number,
  seed: Tensor,
  maskNumber: number,
  keys?: readonly MaskKey[],
): Tensor {
  const given = keys ?? [];
  return native([seed, ...given.map(({ ids }) => ids)], (ops, [pair, ...ids]) => {
    const { op, multiple, ints, float, cast } = ops;
    const [stepSeed, first] = multiple('Unpack', 2, [pair], { num: 2 }).map((half) => cast(half, 'uint32'));
    const counted = range(shape.length)
      .filter((axis) => !given.some(({ axes }) => axes.includes(axis)))
      .map((axis) => {
        const places = cast(ints(range(shape[axis])), 'uint32');
        return { axes: [axis], ids: axis === 0 && !keys ? op('AddV2', [places, first]) : places };
      });
    const factors = [
      ...given.map(({ axes }, index) => ({ axes, ids: cast(ids[index], 'uint32') })),
      ...counted,
    ];

    const spread = op('Mul', [stepSeed, unsigned(ops, SEED_SPREAD)]);
    const salts = new Random(maskNumber, 'dropout mask');
    const product = factors.reduce(
      (sofar, { axes, ids }) => {
        const salt = op('AddV2', [spread, unsigned(ops, salts.below(2 ** 31))]);
        const sizes = shape.map((size, axis) => (axes.includes(axis) ? size : 1));
        return op('Mul', [sofar, op('Reshape', [oddHash(ops, op('AddV2', [ids, salt])), ints(sizes)])]);
      },
      oddHash(ops, op('AddV2', [spread, unsigned(ops, salts.below(2 ** 31))])),
    );
    const kept = op('GreaterEqual', [product, unsigned(ops, Math.floor(rate * 2 ** 32))]);
    return [op('Mul', [cast(kept, 'float32'), float(1 / (1 - rate))])];
  })[0];
}

function unsigned({ cast, ints }: NativeOps, value: number): NativeTensor {
  return cast(ints(value | 0), 'uint32');
}

/** MurmurHash3's final mix, with the lowest bit set. */
function oddHash(ops: NativeOps, values: NativeTensor): NativeTensor {
  const { op } = ops;
  const fold = (x: NativeTensor, bits: number): NativeTensor =>
    op('BitwiseXor', [x, op('RightShift', [x, unsigned(ops, bits)])]);
  const once = op('Mul', [fold(values, 16), unsigned(ops, 0x85ebca6b)]);
  const twice = op('Mul', [fold(once, 13), unsigned(ops, 0xc2b2ae35)]);
  return op('BitwiseOr', [fold(twice, 16), unsigned(ops, 1)]);
}
