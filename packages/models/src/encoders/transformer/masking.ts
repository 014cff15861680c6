// Content masking: the words outside a list become the mask token, so that a model cannot learn topics from them.
import { UNSPACED_CHARACTER, WORD } from '../../network/words.js';

export const WORD_PATTERN = `${WORD}(?:['’]${WORD})*|${UNSPACED_CHARACTER}`;
const WORDS = new RegExp(WORD_PATTERN, 'gu');

/** A text's words as `keptWords` lists them: in lower case. Punctuation is never masked, so it is left out. */
export function maskableWords(text: string): string[] {
  return (text.normalize('NFC').match(WORDS) ?? []).map(listedForm);
}

export function maskWords(text: string, kept: ReadonlySet<string>, mask: string): string {
  return text.normalize('NFC').replace(WORDS, (word) => (kept.has(listedForm(word)) ? word : mask));
}

function listedForm(word: string): string {
  return word.toLowerCase().replaceAll('’', "'");
}
