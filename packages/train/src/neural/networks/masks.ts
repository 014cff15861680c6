import type { Tensor, Tfjs } from '@parlance/engine';

/** Added to a score to take it out of a softmax or a maximum. */
export const EXCLUDED = -1e9;

/** [sequences, steps]: 1 at each sequence's first `counts[i]` steps, and 0 after. */
export function lengthMask(tf: Tfjs, counts: Tensor, steps: number): Tensor {
  return tf.cast(tf.less(tf.range(0, steps, 1, 'int32'), tf.expandDims(counts, 1)), 'float32');
}

/** 0 where `mask` is 1, and `EXCLUDED` where it is 0. */
export function exclusion(tf: Tfjs, mask: Tensor): Tensor {
  return tf.mul(tf.sub(1, mask), EXCLUDED);
}
