// Counts the spoken views. Each distinct word is looked at once, and runs of words are looked up as numbers.
import { spokenWords } from '@parlance/data';
import {
  MASK,
  type PatternView,
  type RunView,
  SPOKEN_VIEWS,
  type SpokenView,
  type WordView,
} from './spoken-views.js';

/** Past this many distinct words, what was worked out for each is forgotten, so that memory stays bounded. */
const REMEMBERED_WORDS = 100_000;
/** The number of every word that is in no run of the vocabulary. */
const OTHER = 0;

interface KnownWord {
  number: number;
  isFunction: boolean;
  /** The columns of its terms in the word views, and for each view the number of its terms, known or not. */
  columns: number[];
  totals: number[];
}

/** Adds a text's terms to `counts`, by column, and each view's number of terms to `totals`. Gives its number of words. */
export type Tally = (utterances: readonly string[], counts: Float32Array, totals: number[]) => number;

export function spokenTally(
  views: readonly { view: SpokenView; columns: ReadonlyMap<string, number> }[],
  functionWords: ReadonlySet<string>,
): Tally {
  const definitions = views.map(({ view }) => SPOKEN_VIEWS[view] as RunView | WordView | PatternView);
  const numbers = new Map([[MASK, OTHER + 1]]);
  views.forEach(({ columns }, index) => {
    if (!('runs' in definitions[index])) return;
    for (const word of [...columns.keys()].flatMap((term) => term.split(' '))) {
      if (!numbers.has(word)) numbers.set(word, numbers.size + 1);
    }
  });
  const base = numbers.size + 1;
  const runColumns = views.map(({ columns }, index) => {
    const keyOf = (term: string): number =>
      term.split(' ').reduce((key, word) => key * base + numbers.get(word)!, 0);
    return new Map(
      'runs' in definitions[index] ? [...columns].map(([term, column]) => [keyOf(term), column]) : [],
    );
  });

  const known = new Map<string, KnownWord>();
  const learn = (word: string): KnownWord => {
    const terms = definitions.map((view) => ('ofWord' in view ? view.ofWord(word) : []));
    const entry = {
      number: numbers.get(word) ?? OTHER,
      isFunction: functionWords.has(word),
      columns: terms.flatMap((own, index) => own.flatMap((term) => views[index].columns.get(term) ?? [])),
      totals: terms.map(({ length }) => length),
    };
    if (known.size >= REMEMBERED_WORDS) known.clear();
    // A copy, because a slice of a string keeps the whole document in memory.
    known.set(Buffer.from(word).toString(), entry);
    return entry;
  };

  return (utterances, counts, totals) => {
    const words = spokenWords(utterances);
    const streams = { words: [] as number[], masked: [] as number[], function: [] as number[] };
    for (const word of words) {
      const { number, isFunction, columns, totals: own } = known.get(word) ?? learn(word);
      for (const column of columns) counts[column]++;
      for (let view = 0; view < own.length; view++) totals[view] += own[view];
      streams.words.push(number);
      streams.masked.push(isFunction ? number : OTHER + 1);
      if (isFunction) streams.function.push(number);
    }
    definitions.forEach((view, index) => {
      if ('runs' in view) {
        for (const size of view.runs)
          totals[index] += countRuns(streams[view.of], size, base, runColumns[index], counts);
      } else if ('patterns' in view) {
        const { columns } = views[index];
        view.patterns(words, functionWords, (term) => {
          totals[index]++;
          const column = columns.get(term);
          if (column !== undefined) counts[column]++;
        });
      }
    });
    return words.length;
  };
}

/** Gives the number of runs, known or not. */
function countRuns(
  stream: readonly number[],
  size: number,
  base: number,
  columns: ReadonlyMap<number, number>,
  counts: Float32Array,
): number {
  for (let first = 0; first + size <= stream.length; first++) {
    // A leading zero would make the key that of a shorter run.
    if (stream[first] === OTHER) continue;
    let key = 0;
    for (let next = 0; next < size; next++) key = key * base + stream[first + next];
    const column = columns.get(key);
    if (column !== undefined) counts[column]++;
  }
  return Math.max(stream.length - size + 1, 0);
}
