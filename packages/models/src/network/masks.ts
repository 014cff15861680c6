// Keeps padding out of a network's results. A mask is 1.0 at real places and 0.0 at padding.
import type { NetworkOps, Size, Value } from '@parlance/engine/network';

/** Added to a score to take it out of a softmax or a maximum. Finite, so that a row of padding gives no NaN. */
export const EXCLUDED = -1e9;

/** [sequences, steps]: 1 at each sequence's first `counts[i]` steps, and 0 after. */
export function lengthMask(ops: NetworkOps, counts: Value, steps: Size): Value {
  return ops.less(ops.range(steps), ops.expandDims(counts, 1));
}

/** 0 where `mask` is 1, and a huge negative number where it is 0: add it to scores before a softmax. */
export function exclusion(ops: NetworkOps, mask: Value): Value {
  return ops.mul(ops.sub(1, mask), EXCLUDED);
}

/** The mean of `x` [sequences, steps, features] over the steps, weighted by `mask`, whose values are 0 or at least 1. */
export function maskedMean(ops: NetworkOps, x: Value, mask: Value): Value {
  const total = ops.sum(ops.mul(x, ops.expandDims(mask, 2)), 1);
  return ops.div(total, ops.maximum(ops.sum(mask, 1, true), 1));
}

/** The maximum of `x` [sequences, steps, features] over the real steps. */
export function maskedMax(ops: NetworkOps, x: Value, mask: Value): Value {
  return ops.max(ops.add(x, ops.expandDims(exclusion(ops, mask), 2)), 1);
}
