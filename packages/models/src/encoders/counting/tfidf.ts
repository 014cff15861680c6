// TF-IDF over words or character n-grams, with the tokens and weights of scikit-learn's defaults.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { unitLength } from '../../maths.js';
import type { Encoder, StoredPart, Transcript } from '../../parts.js';
import { jsonFileOf, settingsOf, tensorOf } from '../../stored-values.js';
import { TERMS_FILE, characterGrams, countTerms, embedEach } from './terms.js';

export const tfidfShape = {
  unit: z.enum(['words', 'characters']).default('words').describe('What is counted.'),
  size: z.int().min(1).max(8).default(4).describe('The length of a character n-gram.'),
};
const settingsSchema = z.object(tfidfShape);

/** Every term of a text, repeats included. A word has at least two characters. */
export function tfidfTerms(
  utterances: readonly string[],
  { unit, size }: z.output<typeof settingsSchema>,
): string[] {
  const text = utterances.join(' ').normalize('NFC').toLowerCase();
  if (unit === 'words') return text.match(/[\p{L}\p{M}\p{N}_]{2,}/gu) ?? [];
  return characterGrams(text.replace(/\s\s+/g, ' '), size);
}

/** A term that too few speakers use is stored only as its bucket, which countless other strings share. */
export function bucketOf(term: string, buckets: number): number {
  return createHash('sha256').update(term).digest().readUInt32LE() % buckets;
}

export function loadTfidfEncoder(stored: StoredPart): Encoder {
  const settings = settingsOf(stored, settingsSchema.extend({ buckets: z.int().min(0) }));
  const terms = jsonFileOf(stored, TERMS_FILE, z.array(z.union([z.string(), z.int()])));
  const idf = tensorOf(stored, 'idf', [terms.length]);
  const columns = new Map(terms.map((term, column) => [term, column]));
  const columnOf = (term: string): number | undefined =>
    columns.get(term) ?? (settings.buckets > 0 ? columns.get(bucketOf(term, settings.buckets)) : undefined);
  const countsOf = ({ utterances }: Transcript): Map<number, number> =>
    countTerms(tfidfTerms(utterances, settings), { get: columnOf });
  const vectorOf = (counts: ReadonlyMap<number, number>): Float32Array => {
    const vector = new Float32Array(terms.length);
    for (const [column, count] of counts) vector[column] = count * idf[column];
    return unitLength(vector);
  };
  const prefix = `${settings.unit}:`;
  return {
    dimension: terms.length,
    embed: (transcripts, options) =>
      embedEach(transcripts, (transcript) => vectorOf(countsOf(transcript)), options),
    features(transcript) {
      const counts = countsOf(transcript);
      const known = [...new Set(tfidfTerms(transcript.utterances, settings))].filter(
        (term) => columnOf(term) !== undefined,
      );
      return {
        counts: new Map(known.map((term) => [prefix + term, counts.get(columnOf(term)!)!])),
        columnOf: (key) => columnOf(key.slice(prefix.length)),
        vectorWithout: (key) => vectorOf(new Map(counts).set(columnOf(key.slice(prefix.length))!, 0)),
      };
    },
  };
}
