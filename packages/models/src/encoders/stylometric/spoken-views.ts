// The habits that can be counted whatever the layout. A text is one stream of words, with no lines, case or marks.
import { characterGrams } from '../counting/terms.js';

export const MASK = '*';
const CHARACTER_GRAM = 4;
const LONGEST_WORD = 14;
const LONGEST_RESTART = 3;
const FARTHEST_RECURRENCE = 40;
const RECURRENCE_BINS = [24, 14, 8, 5, 4, 3, 2, 1];
const RUN_NAMES = ['word', 'pair', 'triple'];

/** For each size of run, and each distance up to the farthest. Distance 0 is a run that has not come before. */
const RECURRENCE_TERMS = RUN_NAMES.flatMap((name) =>
  Array.from({ length: FARTHEST_RECURRENCE + 1 }, (_, distance) =>
    distance ? `${name} again after ${RECURRENCE_BINS.find((least) => distance >= least)}` : `new ${name}`,
  ),
);

/** After the first two, one of each kind for each length of what was broken off. */
const RESTART_TERMS = [
  'fluent',
  'word twice',
  ...Array.from({ length: LONGEST_RESTART }, (_, place) =>
    ['restart', 'short word extended'].map((what) => `${what} after ${place + 1}`),
  ).flat(),
];

/** Runs of these sizes, from all words, from the words with all but the function words masked, or from those alone. */
export interface RunView {
  runs: readonly number[];
  of: 'words' | 'masked' | 'function';
}

/** Terms that follow from one word. */
export interface WordView {
  ofWord: (word: string) => string[];
}

/** Terms that follow from the order of the words. `add` is given their places in `terms`. */
export interface PatternView {
  terms: readonly string[];
  patterns: (
    words: readonly string[],
    functionWords: ReadonlySet<string>,
    add: (term: number) => void,
  ) => void;
}

export const SPOKEN_VIEWS = {
  words: { ofWord: (word) => [word] },
  pairs: { runs: [2], of: 'words' },
  frames: { runs: [2, 3], of: 'masked' },
  disfluencies: { terms: RESTART_TERMS, patterns: restarts },
  recurrences: { terms: RECURRENCE_TERMS, patterns: recurrences },
  characters: {
    ofWord: (word) => (word.length > 1 ? characterGrams(` ${word} `, CHARACTER_GRAM) : [` ${word} `]),
  },
  functionPairs: { runs: [2], of: 'function' },
  wordLengths: { ofWord: (word) => [String(Math.min(word.length, LONGEST_WORD))] },
} as const satisfies Record<string, RunView | WordView | PatternView>;
export type SpokenView = keyof typeof SPOKEN_VIEWS;

/** A word that is broken off and begun again is the start of the next one. */
function restarts(
  words: readonly string[],
  functionWords: ReadonlySet<string>,
  add: (term: number) => void,
): void {
  for (let index = 1; index < words.length; index++) {
    const [before, word] = [words[index - 1], words[index]];
    if (!word.startsWith(before)) add(0);
    else if (word === before) add(1);
    else add(2 * Math.min(before.length, LONGEST_RESTART) + Number(functionWords.has(before)));
  }
}

/** How soon each word, pair and triple comes back. */
function recurrences(words: readonly string[], _: unknown, add: (term: number) => void): void {
  const lastSeen = new Map<string, number>();
  // For each place, the one before it that has the same word, or -1.
  const earlier = new Int32Array(words.length);
  for (let index = 0; index < words.length; index++) {
    earlier[index] = lastSeen.get(words[index]) ?? -1;
    lastSeen.set(words[index], index);
    let place = earlier[index];
    for (let size = 1; size <= RUN_NAMES.length && size <= index + 1; size++) {
      const first = Math.max(size - 1, index - FARTHEST_RECURRENCE);
      while (place >= first && !endsAlike(words, place, index, size)) place = earlier[place];
      add((size - 1) * (FARTHEST_RECURRENCE + 1) + (place >= first ? index - place : 0));
    }
  }
}

function endsAlike(words: readonly string[], one: number, other: number, size: number): boolean {
  for (let back = 1; back < size; back++) if (words[one - back] !== words[other - back]) return false;
  return true;
}

/** Every term of one view, repeats included. The counter finds the same terms without spelling them out. */
export function spokenTerms(
  name: SpokenView,
  words: readonly string[],
  functionWords: ReadonlySet<string>,
): string[] {
  const view = SPOKEN_VIEWS[name] as RunView | WordView | PatternView;
  if ('ofWord' in view) return words.flatMap(view.ofWord);
  const terms: string[] = [];
  if ('patterns' in view) {
    view.patterns(words, functionWords, (term) => terms.push(view.terms[term]));
    return terms;
  }
  const stream = {
    words: () => words,
    masked: () => words.map((word) => (functionWords.has(word) ? word : MASK)),
    function: () => words.filter((word) => functionWords.has(word)),
  }[view.of]();
  for (const size of view.runs) {
    for (let first = 0; first + size <= stream.length; first++) {
      let term = stream[first];
      for (let next = 1; next < size; next++) term += ` ${stream[first + next]}`;
      terms.push(term);
    }
  }
  return terms;
}
