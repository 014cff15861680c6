// What every sampler gives the training loop.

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
