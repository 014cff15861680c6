// Fits a TF-IDF encoder: its vocabulary and smoothed inverse document frequencies.
import { InputError, type TaskOptions } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import { type StoredPart, TERMS_FILE, tfidfShape, tfidfTerms } from '@parlance/models';
import { z } from 'zod';
import { TermCounter, minSpeakersSchema, readBySpeaker } from './vocabulary.js';

export const tfidfEncoderSchema = z.strictObject({
  kind: z.literal('tfidf'),
  ...tfidfShape,
  maxTerms: z.int().min(1).max(1_000_000).default(30_000).describe('The most frequent terms are kept.'),
  minSpeakers: minSpeakersSchema.default(2),
  corpus: z.string().min(1).optional().describe('Fit on this corpus (its train split, if it has splits) instead.'),
});

export async function fitTfidfEncoder(
  settings: z.output<typeof tfidfEncoderSchema>,
  corpus: Corpus,
  rows: readonly number[],
  options: TaskOptions,
): Promise<StoredPart> {
  const { unit, size, maxTerms, minSpeakers } = settings;
  const counter = new TermCounter();
  for await (const document of readBySpeaker(corpus, rows, 'counting terms', options)) {
    counter.add(document, tfidfTerms(document.utterances, settings));
  }
  const terms = counter.mostFrequent(maxTerms, minSpeakers);
  if (terms.length === 0) {
    throw new InputError(
      `No term of ${corpus.name} is used by ${minSpeakers} training speakers. Train on more text, or set encoder.unit=characters.`,
    );
  }
  const idf = Float32Array.from(terms, ({ documents }) => Math.log((1 + counter.documents) / (1 + documents)) + 1);
  return {
    kind: 'tfidf',
    settings: { unit, size },
    weights: { idf: { shape: [terms.length], values: idf } },
    files: { [TERMS_FILE]: JSON.stringify(terms.map(({ term }) => term)) },
  };
}
