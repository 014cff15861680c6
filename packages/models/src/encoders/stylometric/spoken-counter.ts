// Counts the spoken views. Each distinct word is looked at once, and runs of words are looked up as numbers.
import { spokenWords } from '@parlance/data';
import { RunColumns } from './run-columns.js';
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
  /** One string for all uses of the word, which makes them quick to compare. */
  text: string;
  /** Its uses in the text that is being counted. */
  uses: number;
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
  const runColumns = views.map(({ columns }, index) => {
    const terms = 'runs' in definitions[index] ? [...columns] : [];
    return new RunColumns(
      terms.map(([term, column]) => [term.split(' ').map((word) => numbers.get(word)!), column]),
      numbers.size + 1,
    );
  });

  const known = new Map<string, KnownWord>();
  const learn = (word: string): KnownWord => {
    const terms = definitions.map((view) => ('ofWord' in view ? view.ofWord(word) : []));
    const entry = {
      // A copy, because a slice of a string keeps the whole document in memory.
      text: Buffer.from(word).toString(),
      uses: 0,
      number: numbers.get(word) ?? OTHER,
      isFunction: functionWords.has(word),
      columns: terms.flatMap((own, index) => own.flatMap((term) => views[index].columns.get(term) ?? [])),
      totals: terms.map(({ length }) => length),
    };
    if (known.size >= REMEMBERED_WORDS) known.clear();
    known.set(entry.text, entry);
    return entry;
  };

  return (utterances, counts, totals) => {
    const words = spokenWords(utterances);
    const streams = { words: [] as number[], masked: [] as number[], function: [] as number[] };
    const distinct: KnownWord[] = [];
    for (let place = 0; place < words.length; place++) {
      const word = known.get(words[place]) ?? learn(words[place]);
      if (word.uses++ === 0) distinct.push(word);
      words[place] = word.text;
      streams.words.push(word.number);
      streams.masked.push(word.isFunction ? word.number : OTHER + 1);
      if (word.isFunction) streams.function.push(word.number);
    }
    for (const word of distinct) {
      for (const column of word.columns) counts[column] += word.uses;
      for (let view = 0; view < totals.length; view++) totals[view] += word.uses * word.totals[view];
      word.uses = 0;
    }
    definitions.forEach((view, index) => {
      if ('runs' in view) {
        for (const size of view.runs)
          totals[index] += runColumns[index].count(streams[view.of], size, counts);
      } else if ('patterns' in view) {
        const uses = new Int32Array(view.terms.length);
        view.patterns(words, functionWords, (term) => uses[term]++);
        uses.forEach((count, term) => {
          totals[index] += count;
          const column = views[index].columns.get(view.terms[term]);
          if (column !== undefined) counts[column] += count;
        });
      }
    });
    return words.length;
  };
}
