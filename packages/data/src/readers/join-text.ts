// Joins words and lines as their script does, and words into utterances.
import type { Turn } from './reader.js';

const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\uff01-\uff60]`;
const ENDS_UNSPACED = new RegExp(`${UNSPACED}$`, 'u');
const NEEDS_NO_SPACE = new RegExp(String.raw`^(?:${UNSPACED}|[.,?!;:]+$)`, 'u');

/** Where a tool gives only words, a silence this long ends an utterance. */
export const PAUSE_SECONDS = 1;

/** With spaces between the pieces, except beside a script that has none and before a lone punctuation mark. */
export function joinText(pieces: readonly string[]): string {
  let [text, last] = ['', ''];
  for (const written of pieces) {
    const piece = written.trim();
    if (!piece) continue;
    text += !last || ENDS_UNSPACED.test(last.slice(-2)) || NEEDS_NO_SPACE.test(piece) ? piece : ` ${piece}`;
    last = piece;
  }
  return text;
}

export interface Word extends Turn {
  /** In seconds. */
  start?: number | null;
  end?: number | null;
}

/** An utterance ends at a pause, or when somebody else speaks. */
export function turnsOfWords<Own extends Word>(words: readonly Own[]): Own[] {
  const runs: Own[][] = [];
  let last: Word | undefined;
  for (const word of words) {
    if (!word.text.trim()) continue;
    const isPause = (word.start ?? -Infinity) - (last?.end ?? Infinity) >= PAUSE_SECONDS;
    if (last && last.speaker === word.speaker && !isPause) runs.at(-1)!.push(word);
    else runs.push([word]);
    last = word;
  }
  return runs.map((run) => ({ ...run[0], text: joinText(run.map(({ text }) => text)) }));
}
