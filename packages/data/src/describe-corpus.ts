// What a corpus holds and which trials it can give, from its labels alone.
import { groupBy, sum } from '@parlance/core';
import { type DocumentEntry, SPLITS, type Split } from './document.js';
import type { Trimming } from './text/trim.js';
import { type TrialCounts, countTrials } from './trials/make-trials.js';
import type { Corpus } from './corpus/corpus.js';

export interface CorpusCounts {
  documents: number;
  speakers: number;
  conversations: number;
  topics: number;
  /** Named domains. */
  domains: number;
  utterances: number;
  words: number;
  /** What `makeTrials` gives with its defaults. */
  trials: TrialCounts;
}

export interface Spread {
  least: number;
  median: number;
  most: number;
}

/** What `describeCorpus` counts, and `parlance inspect` shows. */
export interface CorpusDescription extends CorpusCounts {
  wordsPerDocument: Spread;
  documentsPerSpeaker: Spread;
  documentsWithoutSpeaker: number;
  /** Documents whose text an earlier one has too. */
  duplicates: number;
  speakersInSeveralSplits: number;
  splits: Partial<Record<Split, CorpusCounts>>;
  /** The size of each named domain. */
  byDomain: Record<string, Pick<CorpusCounts, 'documents' | 'speakers' | 'words'>>;
  trimming: Trimming;
  hash: string;
}

/** What `parlance inspect` shows: the counts of a corpus and of each split. No text is read. */
export function describeCorpus(corpus: Corpus): CorpusDescription {
  const { entries } = corpus;
  const bySplit = groupBy(entries, ({ split }) => split);
  const bySpeaker = [...groupBy(entries, ({ speaker }) => speaker).values()];
  const count = (own: readonly DocumentEntry[], split?: Split): CorpusCounts => ({
    documents: own.length,
    speakers: distinct(own, 'speaker'),
    conversations: distinct(own, 'conversation'),
    topics: distinct(own, 'topic'),
    domains: distinct(own, 'domain'),
    utterances: sum(own.map(({ utteranceCount }) => utteranceCount)),
    words: wordsIn(own),
    trials: countTrials(corpus, { split }),
  });
  return {
    ...count(entries),
    wordsPerDocument: spreadOf(entries.map(({ wordCount }) => wordCount)),
    documentsPerSpeaker: spreadOf(bySpeaker.map(({ length }) => length)),
    documentsWithoutSpeaker: entries.length - sum(bySpeaker.map(({ length }) => length)),
    duplicates: entries.length - distinct(entries, 'textHash'),
    speakersInSeveralSplits: bySpeaker.filter((own) => distinct(own, 'split') > 1).length,
    splits: Object.fromEntries(
      SPLITS.filter((split) => bySplit.has(split)).map((split) => [split, count(bySplit.get(split)!, split)]),
    ),
    byDomain: Object.fromEntries(
      [...groupBy(entries, ({ domain }) => domain)].map(([domain, own]) => [
        domain,
        { documents: own.length, speakers: distinct(own, 'speaker'), words: wordsIn(own) },
      ]),
    ),
    trimming: corpus.trimming,
    hash: corpus.hash(),
  };
}

function distinct(entries: readonly DocumentEntry[], name: keyof DocumentEntry): number {
  const values = new Set(entries.map((entry) => entry[name]));
  values.delete(undefined);
  return values.size;
}

function wordsIn(entries: readonly DocumentEntry[]): number {
  return sum(entries.map(({ wordCount }) => wordCount));
}

function spreadOf(values: readonly number[]): Spread {
  const sorted = Int32Array.from(values).sort();
  return { least: sorted[0] ?? 0, median: sorted[sorted.length >> 1] ?? 0, most: sorted.at(-1) ?? 0 };
}
