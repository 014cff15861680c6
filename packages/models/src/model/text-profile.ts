// Measures a text in the terms in which a model records its training texts.
import { wordsOf } from '../encoders/counting/tokens.js';

/** A text's length and form, to compare with what a model has seen. */
export interface TextProfile {
  words: number;
  utterances: number;
  wordsPerUtterance: number;
  /** The share of the words that were common in training. */
  coverage: number;
  cased: boolean;
  punctuated: boolean;
}

export function profileText(utterances: readonly string[], commonWords: ReadonlySet<string>): TextProfile {
  const tokens = utterances.flatMap(wordsOf);
  const words = tokens.length;
  return {
    words,
    utterances: utterances.length,
    wordsPerUtterance: words / Math.max(utterances.length, 1),
    coverage: tokens.filter((token) => commonWords.has(token)).length / Math.max(tokens.length, 1),
    cased: utterances.some((utterance) => /\p{Lu}/u.test(utterance)),
    punctuated: utterances.some((utterance) => /\p{Terminal_Punctuation}(?:\s|$)/u.test(utterance)),
  };
}
