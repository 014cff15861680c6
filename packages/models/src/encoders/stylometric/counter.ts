// Counts the terms of a stylometric vocabulary in a text.
import { sum } from '@parlance/core';
import { z } from 'zod';
import { type Tally, spokenTally } from './spoken-counter.js';
import { SPOKEN_VIEWS, type SpokenView } from './spoken-views.js';
import { VIEWS, type View, termsOfView, tokenise } from './views.js';

const SPOKEN_NAMES = Object.keys(SPOKEN_VIEWS) as SpokenView[];

export const vocabularySchema = z.object({
  /** Absent where lines, case and punctuation are counted too. */
  layout: z.literal('ignored').optional(),
  functionWords: z.array(z.string()),
  terms: z.partialRecord(z.enum([...VIEWS, ...SPOKEN_NAMES]), z.array(z.string())),
});
export type StyleVocabulary = z.output<typeof vocabularySchema>;

export interface StyleCounts {
  /** The columns that occur, and how often. */
  columns: Int32Array;
  counts: Float32Array;
  /** For each view, the number of terms, known or not. */
  totals: number[];
  brevity: number;
}

export interface StyleCounter {
  /** `view:term` for each column. */
  keys: string[];
  /** For each column, its place in `totals`. */
  viewOf: number[];
  count: (utterances: readonly string[]) => StyleCounts;
}

/** In the order of their columns. */
export function viewsFor(layout: StyleVocabulary['layout']): readonly (View | SpokenView)[] {
  return layout === 'ignored' ? SPOKEN_NAMES : VIEWS;
}

export function styleCounter(vocabulary: StyleVocabulary): StyleCounter {
  const functionWords = new Set(vocabulary.functionWords);
  const keys: string[] = [];
  const views = viewsFor(vocabulary.layout)
    .filter((view) => vocabulary.terms[view]?.length)
    .map((view) => ({
      view: view as View & SpokenView,
      columns: new Map(vocabulary.terms[view]!.map((term) => [term, keys.push(`${view}:${term}`) - 1])),
    }));
  const tally = (vocabulary.layout === 'ignored' ? spokenTally : lineTally)(views, functionWords);
  const [all, found] = [new Float32Array(keys.length), new Int32Array(keys.length)];
  return {
    keys,
    viewOf: views.flatMap(({ view }, index) => vocabulary.terms[view]!.map(() => index)),
    count(utterances) {
      const totals = views.map(() => 0);
      const tokens = tally(utterances, all.fill(0), totals);
      let size = 0;
      for (let column = 0; column < all.length; column++) if (all[column] > 0) found[size++] = column;
      const counts = new Float32Array(size);
      for (let entry = 0; entry < size; entry++) counts[entry] = all[found[entry]];
      return { columns: found.slice(0, size), counts, totals, brevity: 1 / Math.max(tokens, 1) };
    },
  };
}

function lineTally(
  views: readonly { view: View; columns: ReadonlyMap<string, number> }[],
  functionWords: ReadonlySet<string>,
): Tally {
  return (utterances, counts, totals) => {
    const tokens = tokenise(utterances);
    views.forEach(({ view, columns }, index) => {
      for (const term of termsOfView(view, tokens, functionWords)) {
        totals[index]++;
        const column = columns.get(term);
        if (column !== undefined) counts[column]++;
      }
    });
    return sum(tokens.map(({ length }) => length));
  };
}
