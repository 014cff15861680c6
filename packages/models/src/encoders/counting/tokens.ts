// The tokens of the encoders that count things.

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])`;
// A word keeps its inner apostrophes and hyphens, and a final hyphen, which marks a word that was cut off.
const WORD = String.raw`[${UNSPACED}]\p{M}*|${LETTER}+(?:['-]${LETTER}+)*-?`;
const WORDS = new RegExp(WORD, 'gu');
const WORDS_AND_MARKS = new RegExp(String.raw`\[${LETTER}+(?:-${LETTER}+)?\]|${WORD}|\S`, 'gu');

function fold(text: string): string {
  return text.normalize('NFC').toLowerCase().replaceAll('’', "'");
}

/** Lower-case words. In scripts that use no spaces, each character is a word. */
export function wordsOf(utterance: string): string[] {
  return fold(utterance).match(WORDS) ?? [];
}

/** The words, annotations such as `[laughter]`, and each punctuation mark. */
export function tokensOf(utterance: string): string[] {
  return fold(utterance).match(WORDS_AND_MARKS) ?? [];
}
