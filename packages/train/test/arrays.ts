// Comparing arrays of numbers in tests.
import { expect } from 'vitest';

/** Infinite if the lengths differ, and NaN if a value is. */
export function largestGap(actual: ArrayLike<number>, wanted: ArrayLike<number>): number {
  if (actual.length !== wanted.length) return Infinity;
  return Array.from(actual).reduce((gap, value, index) => Math.max(gap, Math.abs(value - wanted[index])), 0);
}

/** The same names and shapes. `tolerance` is a share of each array's largest value, on top of `floor`. */
export function expectClose(actual, wanted, tolerance: number, floor = 1e-6): void {
  expect(Object.keys(actual).sort()).toEqual(Object.keys(wanted).sort());
  for (const name of Object.keys(wanted)) {
    const { shape, values } = wanted[name];
    expect(actual[name].shape, name).toEqual(shape);
    const allowed = floor + tolerance * Math.max(...values.map(Math.abs));
    expect(largestGap(actual[name].values, values), name).toBeLessThan(allowed);
  }
}
