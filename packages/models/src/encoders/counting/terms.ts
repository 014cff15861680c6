// What the encoders that count things have in common.
import { type TaskOptions, reportProgress } from '@parlance/core';
import type { Transcript } from '../../parts.js';

export const TERMS_FILE = 'vocabulary.json';
const TEXTS_BETWEEN_REPORTS = 64;

/** Every run of `size` code points. */
export function characterGrams(text: string, size: number): string[] {
  const starts: number[] = [];
  for (let at = 0; at < text.length; at += text.codePointAt(at)! > 0xffff ? 2 : 1) starts.push(at);
  starts.push(text.length);
  const grams: string[] = [];
  for (let first = 0; first + size < starts.length; first++)
    grams.push(text.slice(starts[first], starts[first + size]));
  return grams;
}

/** How often each known term occurs, by column. */
export function countTerms(
  terms: Iterable<string>,
  columns: Pick<ReadonlyMap<string, number>, 'get'>,
): Map<number, number> {
  const counts = new Map<number, number>();
  for (const term of terms) {
    const column = columns.get(term);
    if (column !== undefined) counts.set(column, (counts.get(column) ?? 0) + 1);
  }
  return counts;
}

export async function embedEach(
  transcripts: readonly Transcript[],
  embed: (transcript: Transcript) => Float32Array,
  options: TaskOptions = {},
): Promise<Float32Array[]> {
  const vectors: Float32Array[] = [];
  for (const transcript of transcripts) {
    if (vectors.length % TEXTS_BETWEEN_REPORTS === 0) {
      await reportProgress(options, { task: 'embedding', done: vectors.length, total: transcripts.length });
    }
    vectors.push(embed(transcript));
  }
  return vectors;
}
