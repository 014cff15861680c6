// Names counted features in plain words, and gathers the ones that come from the same word or phrase.
import { groupBy } from '@parlance/core';
import { characterGrams } from '../counting/terms.js';

export interface FeatureGroup {
  view: string;
  feature: string;
}

const PHRASE_VIEWS = ['words', 'turnWords', 'pairs', 'frames', 'functionPairs'];
/** What stands for a masked word, and for the start and the end of an utterance. */
const NOT_WORDS = ['*', '^', '$'];

const PLAIN_NAMES: Record<string, (term: string) => FeatureGroup> = {
  lengths: () => ({ view: 'habits', feature: 'how long the utterances are' }),
  wordLengths: () => ({ view: 'habits', feature: 'how long the words are' }),
  disfluencies: (term) => ({
    view: 'habits',
    feature: /twice|thrice|again/.test(term) ? 'saying a word twice' : 'breaking off and restarting',
  }),
  recurrences: (term) => ({
    view: 'habits',
    feature: term.includes('word') ? 'how soon words come back' : 'how soon phrases come back',
  }),
};

/** `words` are those of the two texts. A run of characters goes to the word that gave most of its occurrences. */
export function featureGrouper(words: readonly string[]): (view: string, term: string) => FeatureGroup {
  const sources = new Map<number, Map<string, string[]>>();
  const wordsWith = (gram: string): string[] => {
    const { length } = [...gram];
    if (!sources.has(length)) {
      const found = words.flatMap((word) =>
        characterGrams(` ${word} `, length).map((own) => ({ own, word })),
      );
      const byGram = [...groupBy(found, ({ own }) => own)];
      sources.set(length, new Map(byGram.map(([own, uses]) => [own, uses.map(({ word }) => word)])));
    }
    return sources.get(length)!.get(gram) ?? [];
  };
  return (view, term) => {
    if (Object.hasOwn(PLAIN_NAMES, view)) return PLAIN_NAMES[view](term);
    if (view === 'characters') {
      const uses = wordsWith(term);
      const main = [...groupBy(uses, (word) => word)].find(([, own]) => own.length > uses.length / 2);
      if (main) return { view: 'words', feature: main[0] };
      return {
        view: 'spelling',
        feature: `${term.startsWith(' ') ? '' : '…'}${term.trim()}${term.endsWith(' ') ? '' : '…'}`,
      };
    }
    if (!PHRASE_VIEWS.includes(view)) return { view, feature: term };
    const shown = view === 'words' ? [term] : term.split(' ').filter((word) => !NOT_WORDS.includes(word));
    if (shown.length === 0) return { view: 'habits', feature: 'runs of less common words' };
    return { view: shown.length === 1 ? 'words' : 'phrases', feature: shown.join(' ') };
  };
}
