// Tells names from ordinary words by their capitals, so that a model to be published can hold none.
import type { TaskOptions } from '@parlance/core';
import { type Corpus, spokenWords } from '@parlance/data';
import { readBySpeaker } from './vocabulary.js';

/** Says whether a term, which is words joined by spaces, may be stored. */
export type TermFilter = (term: string) => boolean;

const WORD_OR_STOP = /[\p{L}\p{M}\p{N}'’]+|[.!?]/gu;
const PRONOUN_I = /^I(['’]|$)/;

/** A name is a word that is never written small, or that has a capital inside sentences more often than not. */
export async function withoutProperNames(corpus: Corpus, options: TaskOptions): Promise<TermFilter> {
  const uses = new Map<string, { small: number; capital: number }>();
  for await (const { utterances } of readBySpeaker(
    corpus,
    corpus.rowsIn('train'),
    'finding names',
    options,
  )) {
    for (const utterance of utterances) {
      let opensSentence = true;
      for (const written of utterance.match(WORD_OR_STOP) ?? []) {
        const [word] = spokenWords([written]) as (string | undefined)[];
        if (word !== undefined) {
          if (!uses.has(word)) uses.set(word, { small: 0, capital: 0 });
          if (written === written.toLowerCase() || PRONOUN_I.test(written)) uses.get(word)!.small++;
          else if (!opensSentence) uses.get(word)!.capital++;
        }
        opensSentence = word === undefined;
      }
    }
  }
  const names = new Set(
    [...uses].flatMap(([word, { small, capital }]) => (small === 0 || capital > small ? [word] : [])),
  );
  return (term) => !term.split(' ').some((word) => names.has(word));
}
