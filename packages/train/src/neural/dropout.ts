// Dropout from a seed that is an input of the step, so that a compiled step draws new masks every time and a
// repeated pass (gradient caching, a resumed run) draws the same ones.
import type { Ops, Tensor } from '@parlance/engine';

export class Dropout {
  #masksDrawn = 0;

  /** `seed` is an int32 pair. Without one, nothing is dropped. */
  constructor(
    private readonly ops: Ops,
    private readonly seed?: Tensor,
  ) {}

  /**
   * Zeroes a share `rate` of `x` and scales up the rest. The mask has `x`'s shape unless `shape` is given, in which
   * case it is broadcast. With `rows`, row i takes the mask that was drawn for row `rows[i]`.
   */
  apply(x: Tensor, rate: number, shape: number[] = x.shape, rows?: Tensor): Tensor {
    if (!this.seed || rate === 0) return x;
    const { tf } = this.ops;
    const seed = tf.add(this.seed, tf.tensor1d([0, this.#masksDrawn++], 'int32'));
    const kept = tf.greaterEqual(this.ops.uniform(shape, seed), rate);
    const mask = tf.mul(tf.cast(kept, 'float32'), 1 / (1 - rate));
    return tf.mul(x, rows ? tf.gather(mask, rows) : mask);
  }
}
