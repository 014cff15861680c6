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
import type { TermFilter } from '../data/proper-names.js';
import { TermCounter, readBySpeaker, sampleSpeakers, speakerKey } from '../data/vocabulary.js';

/** The most frequent terms are plain from this many documents. */
const VOCABULARY_DOCUMENTS = 1000;

type AnyView = View | SpokenView;

export interface TermSettings {
  layout?: 'counted' | 'ignored';
  views: Partial<Record<AnyView, number>>;
  always?: Partial<Record<AnyView, string[]>>;
  functionWords: number;
  minSpeakers: number;
}

export async function chooseTerms(
  settings: TermSettings,
  corpus: Corpus,
  trainRows: readonly number[],
  options: TaskOptions & { isKept?: TermFilter },
): Promise<StyleVocabulary> {
  const { isKept = (): boolean => true } = options;
  const layout = settings.layout === 'ignored' ? settings.layout : undefined;
  const rows = sampleSpeakers(corpus, trainRows, VOCABULARY_DOCUMENTS);
  const speakers = new Set(rows.map((row) => speakerKey(corpus.entries[row]))).size;
  // Two training speakers, the fewest allowed, must still give a vocabulary.
  const minSpeakers = Math.min(settings.minSpeakers, Math.max(speakers, 2));
  const count = async (
    limits: [AnyView, number][],
    functionWords: ReadonlySet<string>,
  ): Promise<string[][]> => {
    const byDomain = new Map<string | undefined, TermCounter[]>();
    for await (const document of readBySpeaker(corpus, rows, 'counting terms', options)) {
      const counters = byDomain.get(document.domain) ?? limits.map(() => new TermCounter());
      byDomain.set(document.domain, counters);
      const lines = layout ? [spokenWords(document.utterances)] : tokenise(document.utterances);
      limits.forEach(([view], index) => {
        const terms = layout
          ? spokenTerms(view as SpokenView, lines[0], functionWords)
          : termsOfView(view as View, lines, functionWords);
        counters[index].add(document, terms);
      });
    }
    return limits.map(([, limit], index) =>
      commonEverywhere(
        [...byDomain.values()].map((counters) => counters[index]),
        minSpeakers,
      )
        .filter(isKept)
        .slice(0, limit),
    );
  };
  const [functionWords] = await count([['words', settings.functionWords]], new Set());
  const views = viewsFor(layout).filter((view) => settings.views[view] || settings.always?.[view]);
  const chosen = await count(
    views.map((view) => [view, settings.views[view] ?? 0]),
    new Set(functionWords),
  );
  const terms = Object.fromEntries(
    views.map((view, index) => [view, [...new Set([...chosen[index], ...(settings.always?.[view] ?? [])])]]),
  );
  return { layout, functionWords, terms };
}

/**
 * A term that many documents use a little comes before one that a few use a lot. Over the domains their geometric mean
 * counts, so that no domain's own subject gets in.
 */
function commonEverywhere(domains: readonly TermCounter[], minSpeakers: number): string[] {
  const totals = new Map<string, { worth: number; speakers: number }>();
  for (const counter of domains) {
    for (const { term, count, documents, speakers } of counter.all()) {
      const total = totals.get(term) ?? { worth: 0, speakers: 0 };
      total.worth += Math.log1p(count * documents);
      total.speakers += speakers;
      totals.set(term, total);
    }
  }
  return [...totals]
    .filter(([, { speakers }]) => speakers >= minSpeakers)
    .sort(([term, one], [otherTerm, other]) => other.worth - one.worth || (term < otherTerm ? -1 : 1))
    .map(([term]) => term);
}
