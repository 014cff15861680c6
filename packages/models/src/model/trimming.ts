// Trims a corpus's documents as a model's training texts were trimmed, without doing anything twice.
import type { Corpus, Trimming } from '@parlance/data';

/** What is left to do to the documents of `corpus`. Masking digits and dropping scripted lines can be repeated. */
export function remainingTrimming(wanted: Trimming, corpus: Corpus): Trimming {
  return { ...wanted, skipUtterances: Math.max(wanted.skipUtterances - corpus.trimming.skipUtterances, 0) };
}
