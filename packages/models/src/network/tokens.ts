// The one rule by which AdHominem, and any encoder that likes, cuts text into words and marks.
import { WORD } from './words.js';

export const END_OF_UTTERANCE = '¶';

const TOKEN = new RegExp(String.raw`${WORD}(?:'${WORD})*|(\S)\p{M}*\1*`, 'gu');

/**
 * A token is a run of letters, digits and marks, with any apostrophes inside it; or one other character, which
 * covers punctuation and the scripts written without spaces. Case is kept. Repeats shrink to three letters
 * ("soooo" is "sooo") or two other characters ("!!!" is "!!").
 */
export function tokeniseUtterance(utterance: string): string[] {
  const text = utterance
    .normalize('NFC')
    .replace(/[‘’]/g, "'")
    .replace(/([^\p{L}\p{N}\s])\1{2,}/gu, '$1$1')
    .replace(/(.)\1{3,}/gu, '$1$1$1');
  return text.match(TOKEN) ?? [];
}

/** Every utterance's tokens, each followed by the end-of-utterance token. Never empty. */
export function tokeniseDocument(utterances: readonly string[]): string[] {
  const tokens: string[] = [];
  for (const utterance of utterances) {
    for (const token of tokeniseUtterance(utterance)) tokens.push(token);
    tokens.push(END_OF_UTTERANCE);
  }
  return tokens.length > 0 ? tokens : [END_OF_UTTERANCE];
}
