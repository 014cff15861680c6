// Whether a text's lines break where those of the training texts did. Counting the lines cannot tell: a quiet listener
// has short ones too. Given the words, though, one transcriber's breaks are easy to foresee, and another's are not.
import { sigmoid } from '@parlance/core';
import { spokenWords } from '@parlance/data';
import { z } from 'zod';
import { deviation, lengthTerms } from './novelty.js';
import { normSchema } from './schema.js';

/** In standard deviations: a text this far out is still wholly usual, and one that is `FADING` further is not at all. */
const USUAL = 2.5;
const FADING = 1;
/** Added to the breaks that are found and expected, so that a few lines say little. */
const PRIOR_BREAKS = 3;

export const breaksSchema = z
  .object({
    /** The log odds of a break between any two words. */
    base: z.number(),
    /** Common words, joined by spaces, and what each adds to the log odds of a break after it and before it. */
    words: z.string(),
    after: z.array(z.number()),
    before: z.array(z.number()),
    /** The shortest and longest texts behind the norms, in words. */
    lengths: z.array(z.number().positive()).length(2),
    norms: z.object({ surplus: normSchema, placing: normSchema }),
  })
  .refine(
    ({ words, after, before }) => [after, before].every(({ length }) => length === words.split(' ').length),
    'each word needs a value in after and in before',
  );
export type Breaks = z.output<typeof breaksSchema>;

export interface BreakMeasures {
  words: number;
  /** The logarithm of the breaks over those that the words lead one to expect. */
  surplus: number;
  /** The logarithm of how much likelier a break was where there is one than anywhere. About 0 for breaks by length. */
  placing: number;
}

/** Calls `visit` for each two words in a row. */
export function forEachGap(
  utterances: readonly string[],
  visit: (first: string, second: string, isBreak: boolean) => void,
): void {
  let last: string | undefined;
  for (const utterance of utterances) {
    spokenWords([utterance]).forEach((word, place) => {
      if (last !== undefined) visit(last, word, place === 0);
      last = word;
    });
  }
}

export function breakMeasurer({
  base,
  words,
  after,
  before,
}: Omit<Breaks, 'lengths' | 'norms'>): (utterances: readonly string[]) => BreakMeasures {
  const places = new Map(words.split(' ').map((word, place) => [word, place]));
  const oddsOf = (added: readonly number[], word: string): number => added[places.get(word) ?? -1] ?? 0;
  return (utterances) => {
    let [gaps, breaks, expected, atBreaks] = [0, 0, 0, 0];
    forEachGap(utterances, (first, second, isBreak) => {
      const chance = sigmoid(base + oddsOf(after, first) + oddsOf(before, second));
      gaps++;
      expected += chance;
      if (!isBreak) return;
      breaks++;
      atBreaks += chance;
    });
    return {
      words: gaps + 1,
      surplus: Math.log((breaks + PRIOR_BREAKS) / (expected + PRIOR_BREAKS)),
      placing: atBreaks && Math.log(atBreaks / breaks / (expected / gaps)),
    };
  };
}

/** The function gives 1 for a text whose lines are cut as in training, and 0 for one whose lines are not. */
export function usualBreaks(breaks: Breaks): (utterances: readonly string[]) => number {
  const measure = breakMeasurer(breaks);
  return (utterances) => {
    const { words, surplus, placing } = measure(utterances);
    const terms = lengthTerms(words, breaks.lengths);
    const distance = Math.hypot(
      deviation(surplus, breaks.norms.surplus, terms),
      deviation(placing, breaks.norms.placing, terms),
    );
    return Math.min(Math.max(1 - (distance - USUAL) / FADING, 0), 1);
  };
}
