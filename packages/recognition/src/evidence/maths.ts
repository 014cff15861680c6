// Dense helpers for the evidence.
import { Random, range } from '@parlance/core';

const ITERATIONS = 20;

/** `left` against the stretch of `right` that starts at `start`. */
export function dot(left: Float32Array, right: Float32Array, start = 0): number {
  let total = 0;
  for (let index = 0; index < left.length; index++) total += left[index] * right[start + index];
  return total;
}

export function median(values: readonly number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

/** The indices of the `count` largest values, largest first. */
export function largest(values: Float32Array, count: number): number[] {
  const best: number[] = [];
  let least = -Infinity;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (!(value > least)) continue;
    let place = Math.min(best.length, count - 1);
    for (; place > 0 && values[best[place - 1]] < value; place--) best[place] = best[place - 1];
    best[place] = index;
    if (best.length === count) least = values[best[count - 1]];
  }
  return best;
}

/**
 * The leading eigenvectors of a symmetric matrix, by orthogonal iteration. `shift` is added to the diagonal
 * meanwhile, so that large negative eigenvalues do not win.
 */
export function leadingAxes(
  rows: readonly Float32Array[],
  count: number,
  shift: number,
): { axis: Float32Array; value: number }[] {
  const random = new Random(0, 'axes');
  const times = (axis: Float32Array): Float32Array => Float32Array.from(rows, (row) => dot(row, axis));
  const axes: Float32Array[] = range(count).map(() => Float32Array.from(rows, () => random.normal()));
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    axes.forEach((axis, rank) => {
      const next = times(axis).map((value, index) => value + shift * axis[index]);
      for (const earlier of axes.slice(0, rank)) {
        const overlap = dot(earlier, next);
        for (let index = 0; index < next.length; index++) next[index] -= overlap * earlier[index];
      }
      const length = Math.sqrt(dot(next, next)) || 1;
      axes[rank] = next.map((value) => value / length);
    });
  }
  return axes.map((axis) => ({ axis, value: dot(axis, times(axis)) }));
}
