// How often a speaker uses each habit. A feature is the square root of a term's share of its view, which gives rare
// and common terms about the same sampling noise, less what an average speaker would get in a text of that length.
// The vector ends with the text's brevity, 1 / tokens, from which a scorer can tell how far to trust the rest.
import { expectedRoot } from '../../maths.js';
import type { Encoder, StoredPart } from '../../parts.js';
import { jsonFileOf, tensorOf } from '../../stored-values.js';
import { TERMS_FILE, embedEach } from '../counting/terms.js';
import { type StyleCounts, styleCounter, vocabularySchema } from './counter.js';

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
        columnOf: (key) => columnOf.get(key),
        vectorWithout(key) {
          const silenced = vector.slice();
          silenced[columnOf.get(key)!] = 0;
          return silenced;
        },
      };
    },
  };
}
