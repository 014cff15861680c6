// What every sampler gives the training loop.
import { groupBy } from '@parlance/core';
import { z } from 'zod';
import type { Corpus } from '../corpus/corpus.js';
import { UNKNOWN, labelCodes } from '../corpus/label-codes.js';

/** A document, or one of its two disjoint halves. */
export interface Sample {
  row: number;
  half?: 'first' | 'second';
}

/** Samples 2k and 2k + 1 are a drawn pair. Every batch of a sampler has the same number of samples. */
export type Batch = Sample[];

/** One pass over the training documents. */
export interface Epoch {
  batches: Batch[];
  /** Logged with the epoch's metrics, such as the number of pairs in each class. */
  counts: Record<string, number>;
}

/** Version 1 drew every document in every epoch, however many of them one speaker had. */
export const SAMPLER_VERSION = 2;

/** Decides which documents the training loop sees together. */
export interface Sampler {
  /** Raised when the same seed comes to give other batches. A run records it. */
  readonly version?: number;
  /**
   * Depends only on the seed and `index`, so a resumed run draws the same batches. For that, a run that began under
   * an earlier `version` passes that.
   */
  epoch(index: number, version?: number): Epoch;
}

export const unlabelledSchema = z
  .boolean()
  .optional()
  .describe('Learn from documents without a speaker too, each taken as a person of its own');

/** The rows of each domain that can be drawn: those with enough words to halve and, unless `unlabelled`, a speaker. */
export function drawableRows({ entries }: Corpus, rows: readonly number[], unlabelled = false): number[][] {
  const drawable = rows.filter(
    (row) => (unlabelled || entries[row].speaker !== undefined) && entries[row].wordCount >= 2,
  );
  return [...groupBy(drawable, (row) => entries[row].domain ?? '').values()];
}

/** By row. A document without a speaker has a code of its own: two such are probably two people. */
export function speakerCodes({ entries }: Corpus): Int32Array {
  return labelCodes(entries, 'speaker').map((code, row) => (code === UNKNOWN ? entries.length + row : code));
}

export function halves(first: number, second: number): Sample[] {
  return [
    { row: first, half: 'first' },
    { row: second, half: 'second' },
  ];
}
