// The words of a transcript apart from its layout: what is left when line breaks, case and punctuation are set aside.

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTERS = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`;
const WORD = String.raw`[${UNSPACED}]\p{M}*|${LETTERS}`;
const WORDS = new RegExp(WORD, 'gu');
const APOSTROPHE = "['’ʼ]";
const APOSTROPHES = new RegExp(APOSTROPHE, 'g');
const WRITTEN_WORDS = new RegExp(`(?:${WORD})(?:${APOSTROPHE}${LETTERS})*`, 'gu');
const BEYOND_ASCII = /[^\0-\x7f]/;

/**
 * Lower-case runs of letters and digits, without their apostrophes. In a script without spaces, each character is a
 * word. Every layout of the same speech gives the same list.
 */
export function spokenWords(utterances: readonly string[]): string[] {
  const text = utterances.join(' ').replace(APOSTROPHES, '');
  // The same rule, several times quicker.
  if (!BEYOND_ASCII.test(text)) return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  // Going through upper case gives ß and ss, or σ and ς, one spelling.
  return text.normalize('NFKC').toUpperCase().toLowerCase().normalize('NFC').match(WORDS) ?? [];
}

/** At most `count` words in a row, as they were written, after the first `start`. */
export function cropWords(utterances: readonly string[], count: number, start = 0): string[] {
  const kept: string[] = [];
  let passed = 0;
  for (const utterance of utterances) {
    if (passed >= start + count) break;
    const starts = Array.from(utterance.matchAll(WRITTEN_WORDS), ({ index }) => index);
    const [first, end] = [start - passed, start + count - passed];
    passed += starts.length;
    if (first > 0 && first >= starts.length) continue;
    kept.push(utterance.slice(first > 0 ? starts[first] : 0, starts[end]).trim());
  }
  return kept;
}

/** The words of an utterance with the marks and spaces that follow each, so that they join up to it again. */
export function writtenWords(utterance: string): string[] {
  return (
    utterance.match(new RegExp(String.raw`[${UNSPACED}][\p{M}\p{P}]*\s*|[^\s${UNSPACED}]+\s*`, 'gu')) ?? []
  );
}
