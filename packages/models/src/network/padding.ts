// Gives sequences of many lengths one shape.
import type { TensorData } from '@parlance/engine';

/** The next size in a series that grows by `ratio`, so that a compiled step sees few shapes. */
export function roundUpToBucket(count: number, ratio: number): number {
  let size = 1;
  while (size < count) size = Math.ceil(size * ratio);
  return size;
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
