// The same words as other transcribers would have cut, cased and punctuated them.
import { chunks } from '@parlance/core';
import { squeeze } from './normalise.js';
import { writtenWords } from './words.js';

/** The ways in which `relayout` can set out the same words. */
export const LAYOUTS = ['joined', 'cues', 'flowed', 'one-line', 'sentences', 'bare'] as const;
/** One of `LAYOUTS`. */
export type Layout = (typeof LAYOUTS)[number];

const JOINED_LINES = 3;
const CUE_WORDS = 7;
const FLOWED_CHARACTERS = 37;
const SENTENCE_MARKS = /[\p{Terminal_Punctuation}…"“”]+(?=\s|$)|[，。、；：？！]/gu;

const REWRITES: Record<Layout, (lines: readonly string[]) => string[]> = {
  joined: (lines) => chunks(lines, JOINED_LINES).map((group) => group.join(' ')),
  cues: (lines) => chunks(writtenWords(lines.join(' ')), CUE_WORDS).map((words) => words.join('')),
  flowed(lines) {
    const flowed = [''];
    for (const word of writtenWords(lines.join(' '))) {
      if (flowed.at(-1)!.length + word.trimEnd().length > FLOWED_CHARACTERS) flowed.push(word);
      else flowed[flowed.length - 1] += word;
    }
    return flowed;
  },
  'one-line': (lines) => [lines.join(' ')],
  sentences: (lines) =>
    lines.map((line) =>
      line
        .replace(/\p{L}/u, (letter) => letter.toUpperCase())
        .replace(/(?<=\P{Terminal_Punctuation})$/u, '.'),
    ),
  bare: (lines) => lines.map((line) => line.toLowerCase().replace(SENTENCE_MARKS, ' ')),
};

/**
 * `joined` puts three lines on one, `cues` seven words, `flowed` 37 characters and `one-line` everything. `sentences`
 * gives each line a capital and a full stop, and `bare` takes capitals and punctuation away.
 */
export function relayout(utterances: readonly string[], layout: Layout): string[] {
  const tidy = (lines: readonly string[]): string[] => lines.map(squeeze).filter(Boolean);
  return tidy(REWRITES[layout](tidy(utterances)));
}
