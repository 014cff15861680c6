// How often a speaker uses each habit, against the training average. A feature is the square root of a term's
// share of its view, which gives rare and common terms about the same sampling noise. The vector ends with
// the text's brevity, 1 / tokens, from which a scorer can tell how far to trust the rest.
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

export interface StyleCounter {
  /** `view:term` for each column. */
  keys: string[];
  measure(utterances: readonly string[]): Measures;
}

interface Measures {
  counts: Map<number, number>;
  rates: Float32Array;
  length: number;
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
    measure(utterances) {
      const tokens = tokenise(utterances);
      const counts = new Map<number, number>();
      const rates = new Float32Array(keys.length);
      for (const { view, columns } of views) {
        const terms = termsOfView(view, tokens, functionWords);
        for (const [column, count] of countTerms(terms, columns)) {
          counts.set(column, count);
          rates[column] = Math.sqrt(count / terms.length);
        }
      }
      return { counts, rates, length: sum(tokens.map(({ length }) => length)) };
    },
  };
}

export function loadStylometricEncoder(stored: StoredPart): Encoder {
  const { keys, measure } = styleCounter(jsonFileOf(stored, TERMS_FILE, vocabularySchema));
  const [centre, scale] = ['centre', 'scale'].map((name) => tensorOf(stored, name, [keys.length]));
  const columns = new Map(keys.map((key, column) => [key, column]));
  const vectorOf = ({ rates, length }: Measures): Float32Array => {
    const vector = new Float32Array(keys.length + 1);
    for (let at = 0; at < keys.length; at++) vector[at] = (rates[at] - centre[at]) * scale[at];
    vector[keys.length] = 1 / Math.max(length, 1);
    return vector;
  };
  return {
    dimension: keys.length + 1,
    embed: (transcripts, options) =>
      embedEach(transcripts, ({ utterances }) => vectorOf(measure(utterances)), options),
    features({ utterances }) {
      const measures = measure(utterances);
      const vector = vectorOf(measures);
      return {
        counts: new Map([...measures.counts].map(([column, count]) => [keys[column], count])),
        vectorWithout(key) {
          const silenced = vector.slice();
          silenced[columns.get(key)!] = 0;
          return silenced;
        },
      };
    },
  };
}
