// What every sampler gives the training loop.
import type { Corpus } from '../corpus/corpus.js';

/** A document, or one of its two disjoint halves. */
export interface Sample {
  row: number;
  half?: 'first' | 'second';
}

/** Samples 2k and 2k + 1 are a drawn pair. Every batch of a sampler has the same number of samples. */
export type Batch = Sample[];

export interface Epoch {
  batches: Batch[];
  /** Logged with the epoch's metrics, such as the number of pairs in each class. */
  counts: Record<string, number>;
}

export interface Sampler {
  /** Depends only on the seed and `index`, so a resumed run draws the same batches. */
  epoch(index: number): Epoch;
}

/** The rows that can be drawn: those with a speaker, and with enough words to halve. */
export function drawableRows(corpus: Corpus, rows: readonly number[]): number[] {
  return rows.filter(
    (row) => corpus.entries[row].speaker !== undefined && corpus.entries[row].wordCount >= 2,
  );
}

export function halves(first: number, second: number): Sample[] {
  return [
    { row: first, half: 'first' },
    { row: second, half: 'second' },
  ];
}
