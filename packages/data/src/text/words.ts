// The words of a transcript apart from its layout: what is left when line breaks, case and punctuation are set aside.
import { range, sum } from '@parlance/core';

const PASSAGE_WORDS = 250;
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
  return passagesOf(utterances, count, [start]);
}

/** The text itself if it has at most `most` words. Otherwise evenly spaced passages that have about that many. */
export function samplePassages(utterances: readonly string[], most: number): readonly string[] {
  if (sum(utterances.map(({ length }) => length)) <= most) return utterances;
  const { length } = spokenWords(utterances);
  if (length <= most) return utterances;
  const count = Math.ceil(most / PASSAGE_WORDS);
  const starts = range(count).map((passage) => Math.floor((passage * length) / count));
  return passagesOf(utterances, Math.floor(most / count), starts);
}

/** `count` words from each of the ascending `starts`. */
function passagesOf(utterances: readonly string[], count: number, starts: readonly number[]): string[] {
  const kept: string[] = [];
  let [passed, next] = [0, 0];
  for (const utterance of utterances) {
    if (next === starts.length) break;
    const places = Array.from(utterance.matchAll(WRITTEN_WORDS), ({ index }) => index);
    for (; next < starts.length; next++) {
      const [first, end] = [starts[next] - passed, starts[next] + count - passed];
      if (first > 0 && first >= places.length) break;
      kept.push(utterance.slice(first > 0 ? places[first] : 0, places[end]).trim());
      if (end > places.length) break;
    }
    passed += places.length;
  }
  return kept;
}

/** The words of an utterance with the marks and spaces that follow each, so that they join up to it again. */
export function writtenWords(utterance: string): string[] {
  return (
    utterance.match(new RegExp(String.raw`[${UNSPACED}][\p{M}\p{P}]*\s*|[^\s${UNSPACED}]+\s*`, 'gu')) ?? []
  );
}
