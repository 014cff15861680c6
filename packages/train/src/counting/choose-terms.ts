// Chooses the terms that a stylometric encoder counts: the most frequent of each view.
import type { TaskOptions } from '@parlance/core';
import { type Corpus, spokenWords } from '@parlance/data';
import {
  type SpokenView,
  type StyleVocabulary,
  type View,
  spokenTerms,
  termsOfView,
  tokenise,
  viewsFor,
} from '@parlance/models/internal';
import { TermCounter, readBySpeaker, sampleSpeakers, speakerKey } from '../data/vocabulary.js';

/** The most frequent terms are plain from this many documents. */
const VOCABULARY_DOCUMENTS = 1000;

type AnyView = View | SpokenView;

export interface TermSettings {
  layout: 'counted' | 'ignored';
  views: Record<AnyView, number>;
  functionWords: number;
  minSpeakers: number;
}

export async function chooseTerms(
  settings: TermSettings,
  corpus: Corpus,
  trainRows: readonly number[],
  options: TaskOptions,
): Promise<StyleVocabulary> {
  const layout = settings.layout === 'ignored' ? settings.layout : undefined;
  const rows = sampleSpeakers(corpus, trainRows, VOCABULARY_DOCUMENTS);
  const speakers = new Set(rows.map((row) => speakerKey(corpus.entries[row]))).size;
  // Two training speakers, the fewest allowed, must still give a vocabulary.
  const minSpeakers = Math.min(settings.minSpeakers, Math.max(speakers, 2));
  const count = async (
    limits: [AnyView, number][],
    functionWords: ReadonlySet<string>,
  ): Promise<string[][]> => {
    const counters = limits.map(() => new TermCounter());
    for await (const document of readBySpeaker(corpus, rows, 'counting terms', options)) {
      const lines = layout ? [spokenWords(document.utterances)] : tokenise(document.utterances);
      limits.forEach(([view], index) => {
        const terms = layout
          ? spokenTerms(view as SpokenView, lines[0], functionWords)
          : termsOfView(view as View, lines, functionWords);
        counters[index].add(document, terms);
      });
    }
    return limits.map(([, limit], index) =>
      counters[index].mostWidespread(limit, minSpeakers).map(({ term }) => term),
    );
  };
  const [functionWords] = await count([['words', settings.functionWords]], new Set());
  const views = viewsFor(layout).filter((view) => settings.views[view] > 0);
  const chosen = await count(
    views.map((view) => [view, settings.views[view]]),
    new Set(functionWords),
  );
  const terms = Object.fromEntries(views.map((view, index) => [view, chosen[index]]));
  return { layout, functionWords, terms };
}
