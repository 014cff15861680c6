// Fits a TF-IDF encoder: its vocabulary and smoothed inverse document frequencies.
import { InputError, type TaskOptions } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import type { StoredPart } from '@parlance/models';
import { TERMS_FILE, bucketOf, tfidfShape, tfidfTerms } from '@parlance/models/internal';
import { z } from 'zod';
import { TermCounter, minSpeakersSchema, readBySpeaker } from '../data/vocabulary.js';

/** One string in about this many falls in a used bucket, so a bucket gives no term away. */
const BUCKETS_A_RARE_TERM = 8;

export const tfidfEncoderSchema = z.strictObject({
  kind: z.literal('tfidf'),
  ...tfidfShape,
  maxTerms: z.int().min(1).max(1_000_000).default(30_000).describe('The most frequent terms are kept.'),
  minSpeakers: minSpeakersSchema.default(2),
  rareTerms: z
    .enum(['hashed', 'dropped'])
    .default('hashed')
    .describe('What becomes of terms with fewer speakers.'),
  corpus: z
    .string()
    .min(1)
    .optional()
    .describe('Fit on this corpus (its train split, if it has splits) instead.'),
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
  const terms = counter.mostFrequent(maxTerms, settings.rareTerms === 'hashed' ? 1 : minSpeakers);
  if (terms.length === 0) {
    throw new InputError(
      `The training texts of ${corpus.name} give no terms. Train on more text, or set encoder.unit=characters.`,
    );
  }
  const buckets = BUCKETS_A_RARE_TERM * terms.filter(({ speakers }) => speakers < minSpeakers).length;
  const frequencies = new Map<string | number, number>();
  for (const { term, speakers, documents } of terms) {
    const entry = speakers < minSpeakers ? bucketOf(term, buckets) : term;
    frequencies.set(entry, Math.max(frequencies.get(entry) ?? 0, documents));
  }
  // Buckets go last and by number, because their order of frequency and spelling would hint at the terms.
  const entries = [...frequencies.keys()];
  const vocabulary = [
    ...entries.filter((entry) => typeof entry === 'string'),
    ...entries.filter((entry) => typeof entry === 'number').sort((one, other) => one - other),
  ];
  const idf = Float32Array.from(
    vocabulary,
    (entry) => Math.log((1 + counter.documents) / (1 + frequencies.get(entry)!)) + 1,
  );
  return {
    kind: 'tfidf',
    settings: { unit, size, buckets },
    weights: { idf: { shape: [idf.length], values: idf } },
    files: { [TERMS_FILE]: JSON.stringify(vocabulary) },
  };
}
