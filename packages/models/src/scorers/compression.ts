// PAN's compression baseline (after Teahan and Harper 2003): how well each text predicts the other's characters.
import { z } from 'zod';
import type { Scorer, StoredPart } from '../parts.js';
import { settingsOf } from '../stored-values.js';

const UNSEEN_BITS = 8;

export const compressionShape = {
  order: z.int().min(0).max(8).default(5).describe('The longest context, in characters.'),
  features: z
    .enum(['symmetric', 'directed'])
    .default('symmetric')
    .describe(
      'The mean and gap of the two cross-entropies (PAN 2020 and 2021), or the two as they are (2022 and 2023).',
    ),
};
const settingsSchema = z.object(compressionShape);
const storedSchema = settingsSchema.extend({ weights: z.tuple([z.number(), z.number()]), bias: z.number() });

/** A trie of a text's n-grams, whose edges lie in one open-addressed table. Node 0 is the empty context. */
class GramCounts {
  /** How often a node's n-gram occurs, and how often any character follows it. */
  readonly occurrences: Int32Array;
  readonly followed: Int32Array;
  readonly #parents: Int32Array;
  readonly #characters: Int32Array;
  readonly #shift: number;

  constructor(text: Int32Array, order: number) {
    const bits = Math.ceil(Math.log2(1.5 * (order + 1) * text.length + 4));
    this.#shift = 32 - bits;
    [this.occurrences, this.followed, this.#parents, this.#characters] = [0, 0, 0, 0].map(
      () => new Int32Array(2 ** bits + 1),
    );
    for (let start = 0; start < text.length; start++) {
      for (let at = start, node = 0; at <= start + order && at < text.length; at++) {
        const child = this.child(node, text[at]);
        this.#parents[child] = node;
        this.#characters[child] = text[at];
        this.followed[node]++;
        this.occurrences[child]++;
        node = child;
      }
    }
  }

  /** The node of a context and one more character. It has no occurrences if the text lacks that n-gram. */
  child(node: number, character: number): number {
    let slot = (Math.imul(Math.imul(node, 0x85ebca6b) ^ character, 0x9e3779b1) >>> this.#shift) + 1;
    while (
      this.occurrences[slot] > 0 &&
      (this.#parents[slot] !== node || this.#characters[slot] !== character)
    ) {
      slot = slot + 1 < this.occurrences.length ? slot + 1 : 1;
    }
    return slot;
  }
}

/** Bits per character. As in PAN's baseline, falling back to a shorter context costs nothing. */
function crossEntropy(source: Int32Array, target: Int32Array, order: number): number {
  const counts = new GramCounts(source, order);
  const probabilities = new Float64Array(target.length);
  // Earlier starts give longer contexts, so the first probability that a character gets is the one to keep.
  for (let start = 0; start < target.length; start++) {
    for (let at = start, node = 0; at <= start + order && at < target.length; at++) {
      const child = counts.child(node, target[at]);
      if (counts.occurrences[child] === 0) break;
      probabilities[at] ||= counts.occurrences[child] / counts.followed[node];
      node = child;
    }
  }
  let bits = 0;
  for (const probability of probabilities) bits += probability > 0 ? -Math.log2(probability) : UNSEEN_BITS;
  return target.length > 0 ? bits / target.length : UNSEEN_BITS;
}

/** The text within a vector of the `characters` encoder. */
export function codePointsOf(vector: Float32Array): Int32Array {
  const end = vector.indexOf(0);
  return new Int32Array(end < 0 ? vector : vector.subarray(0, end));
}

export function compressionFeatures(
  left: Int32Array,
  right: Int32Array,
  { order, features }: z.output<typeof settingsSchema>,
): number[] {
  const [forward, backward] = [crossEntropy(left, right, order), crossEntropy(right, left, order)];
  const values =
    features === 'directed' ? [forward, backward] : [(forward + backward) / 2, Math.abs(forward - backward)];
  return values.map((value) => Math.round(value * 1e4) / 1e4);
}

/** The score is the logit of the baseline's logistic regression. */
export function loadCompressionScorer(stored: StoredPart): Scorer<Int32Array> {
  const settings = settingsOf(stored, storedSchema);
  return {
    prepare: codePointsOf,
    compare(left, right) {
      const [first, second] = compressionFeatures(left, right, settings);
      return settings.bias + settings.weights[0] * first + settings.weights[1] * second;
    },
  };
}
