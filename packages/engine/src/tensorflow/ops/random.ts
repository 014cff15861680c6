// Random numbers that depend on the seed alone. TensorFlow's own uniform op gives other numbers under XLA, and
// gradient caching needs the same dropout masks from two functions that XLA may take different parts of.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Engine } from '../engine.js';

const PHILOX = 1;
/** The largest bits round up to 2³² in float32, and this keeps them below 1. */
const BITS_TO_FRACTION = (1 - 2 ** -24) / 2 ** 32;

export function uniform({ native }: Engine, shape: number[], seed: Tensor): Tensor {
  return native([seed], ({ op, ints, float, cast }, [pair]) => {
    const key = op('Bitcast', [op('Reshape', [pair, ints([1, 2])])], { type: { type: 'uint64' } });
    const counter = cast(ints([0, 0]), 'uint64');
    const bits = op('StatelessRandomUniformFullIntV2', [ints(shape), key, counter, ints(PHILOX)], {
      dtype: { type: 'uint32' },
    });
    return [op('Mul', [cast(bits, 'float32'), float(BITS_TO_FRACTION)])];
  })[0];
}
