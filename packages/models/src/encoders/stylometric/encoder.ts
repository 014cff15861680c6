// How often a speaker uses each habit. A feature is the square root of a term's share of its view, which gives rare
// and common terms about the same sampling noise, less what an average speaker would get in a text of that length.
// The vector ends with the text's brevity, 1 / tokens, from which a scorer can tell how far to trust the rest.
import { sum } from '@parlance/core';
import { z } from 'zod';
import type { Encoder, StoredPart } from '../../parts.js';
import { jsonFileOf, tensorOf } from '../../stored-values.js';
import { TERMS_FILE, countTerms, embedEach } from '../counting/terms.js';
import { VIEWS, termsOfView, tokenise } from './views.js';

const vocabularySchema = z.object({
  functionWords: z.array(z.string()),
  terms: z.partialRecord(z.enum(VIEWS), z.array(z.string())),
});
export type StyleVocabulary = z.output<typeof vocabularySchema>;

export interface StyleCounts {
  /** The columns that occur, and how often. */
  columns: Int32Array;
  counts: Float32Array;
  /** For each view, the number of terms, known or not. */
  totals: number[];
  brevity: number;
}

export interface StyleCounter {
  /** `view:term` for each column. */
  keys: string[];
  /** For each column, its place in `totals`. */
  viewOf: number[];
  count: (utterances: readonly string[]) => StyleCounts;
}

export function styleCounter(vocabulary: StyleVocabulary): StyleCounter {
  const functionWords = new Set(vocabulary.functionWords);
  const keys: string[] = [];
  const views = VIEWS.filter((view) => vocabulary.terms[view]?.length).map((view) => ({
    view,
    columns: new Map(vocabulary.terms[view]!.map((term) => [term, keys.push(`${view}:${term}`) - 1])),
  }));
  return {
    keys,
    viewOf: views.flatMap(({ view }, index) => vocabulary.terms[view]!.map(() => index)),
    count(utterances) {
      const tokens = tokenise(utterances);
      const totals: number[] = [];
      const found = views.flatMap(({ view, columns }) => {
        const terms = termsOfView(view, tokens, functionWords);
        totals.push(terms.length);
        return [...countTerms(terms, columns)];
      });
      return {
        columns: new Int32Array(found.map(([column]) => column)),
        counts: new Float32Array(found.map(([, count]) => count)),
        totals,
        brevity: 1 / Math.max(sum(tokens.map(({ length }) => length)), 1),
      };
    },
  };
}

/** The mean square root of a Poisson count with this mean, to within 2%. */
export function expectedRoot(mean: number): number {
  return mean / Math.sqrt(mean + 0.25 + 0.75 / (1 + 0.9 * mean));
}

/** `rates` holds each term's share of its view for an average speaker. */
export function styleFeatures(
  { columns, counts, totals }: StyleCounts,
  viewOf: readonly number[],
  rates: Float32Array,
): Float32Array {
  const features = new Float32Array(rates.length);
  columns.forEach((column, entry) => (features[column] = Math.sqrt(counts[entry])));
  for (let column = 0; column < features.length; column++) {
    const total = totals[viewOf[column]];
    if (total > 0)
      features[column] = (features[column] - expectedRoot(rates[column] * total)) / Math.sqrt(total);
  }
  return features;
}

export function loadStylometricEncoder(stored: StoredPart): Encoder {
  const { keys, viewOf, count } = styleCounter(jsonFileOf(stored, TERMS_FILE, vocabularySchema));
  const [rates, scale] = ['rates', 'scale'].map((name) => tensorOf(stored, name, [keys.length]));
  const columnOf = new Map(keys.map((key, column) => [key, column]));
  const vectorOf = (counts: StyleCounts): Float32Array => {
    const features = styleFeatures(counts, viewOf, rates);
    const vector = new Float32Array(keys.length + 1);
    for (let column = 0; column < keys.length; column++) vector[column] = features[column] * scale[column];
    vector[keys.length] = counts.brevity;
    return vector;
  };
  return {
    dimension: keys.length + 1,
    embed: (transcripts, options) =>
      embedEach(transcripts, ({ utterances }) => vectorOf(count(utterances)), options),
    features({ utterances }) {
      const counted = count(utterances);
      const vector = vectorOf(counted);
      return {
        counts: new Map(
          Array.from(counted.columns, (column, entry) => [keys[column], counted.counts[entry]]),
        ),
        vectorWithout(key) {
          const silenced = vector.slice();
          silenced[columnOf.get(key)!] = 0;
          return silenced;
        },
      };
    },
  };
}
