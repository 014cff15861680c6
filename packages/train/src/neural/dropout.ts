// Dropout from a seed that is an input of the step, so that a compiled step draws new masks every time and a
// repeated pass (gradient caching, a resumed run) draws the same ones.
import type { Ops, Tensor } from '@parlance/engine';
import type { MaskKey } from '@parlance/engine/internal';

export class Dropout {
  #masksDrawn = 0;

  /** `seed` is an int32 pair: the step's seed, and the place of the chunk's first document. Without one, nothing is dropped. */
  constructor(
    private readonly ops: Ops,
    private readonly seed?: Tensor,
  ) {}

  /**
   * Zeroes a share `rate` of `x` and scales up the rest. The mask has `x`'s shape unless `shape` is given, in which
   * case it is broadcast. `keys` say what stands in each row, or along other axes: equal ids get equal masks.
   * Without them the rows are taken to be documents.
   */
  apply(x: Tensor, rate: number, shape: number[] = x.shape, keys?: Tensor | readonly MaskKey[]): Tensor {
    if (!this.seed || rate === 0) return x;
    const list = keys && 'dtype' in keys ? [{ ids: keys, axes: [0] }] : keys;
    return this.ops.tf.mul(x, this.ops.dropoutMask(shape, rate, this.seed, this.#masksDrawn++, list));
  }

  /** Runs each of `runs` as if it were the first, so that equal keys get equal masks in all of them. */
  withSameMasks<Result>(runs: (() => Result)[]): Result[] {
    const first = this.#masksDrawn;
    return runs.map((run) => {
      this.#masksDrawn = first;
      return run();
    });
  }
}
