// Gives sequences of many lengths one shape.
import type { TensorData } from '@parlance/engine';

/** The next size in a series that grows by `ratio`, so that a compiled step sees few shapes. */
export function roundUpToBucket(count: number, ratio: number): number {
  let size = 1;
  while (size < count) size = Math.ceil(size * ratio);
  return size;
}

const SHARES = [0.25, 0.4, 0.63, 1];

/** One of only four sizes, for `Draw.fewShapes`. `count` must not be above `most`. */
export function roundUpToShare(count: number, most: number): number {
  return SHARES.map((share) => Math.ceil(share * most)).find((size) => size >= count) ?? count;
}

/** A dropout key that depends on nothing but these whole numbers. */
export function keyOf(values: Iterable<number>): number {
  let key = 0x811c9dc5;
  for (const value of values) key = Math.imul(key ^ (key >>> 15) ^ value, 0x2c1b3c6d);
  return key | 0;
}

/** `ids` [sequences, length], padded on the right with 0, and their `mask`. By default the longest sets the length. */
export function padSequences(
  sequences: readonly (readonly number[])[],
  length = sequences.reduce((longest, sequence) => Math.max(longest, sequence.length), 1),
): { ids: TensorData<Int32Array>; mask: TensorData } {
  const ids = new Int32Array(sequences.length * length);
  const mask = new Float32Array(ids.length);
  sequences.forEach((sequence, row) => {
    const kept = sequence.slice(0, length);
    ids.set(kept, row * length);
    mask.fill(1, row * length, row * length + kept.length);
  });
  const shape = [sequences.length, length];
  return { ids: { shape, values: ids }, mask: { shape, values: mask } };
}
