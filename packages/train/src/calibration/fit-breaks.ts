// Learns where the training texts' lines break.
import { Random, type TaskOptions, sum } from '@parlance/core';
import { type Corpus, spokenWords } from '@parlance/data';
import { type Breaks, breakMeasurer, forEachGap } from '@parlance/models/internal';
import type { TermFilter } from '../data/proper-names.js';
import { TermCounter, readBySpeaker, sampleSpeakers, speakerKey } from '../data/vocabulary.js';
import { type SpeakerText, fitNorms } from './norms.js';

const SAMPLED_DOCUMENTS = 1500;
const COMMON_WORDS = 400;
const MIN_SPEAKERS = 3;
/** Each word is taken to have this many more gaps of the average kind. */
const PRIOR_GAPS = 20;
const FEWEST_BREAKS_A_TEXT = 2;
const FLOORS = { surplus: 0.05, placing: 0.05 };

/** Undefined if the texts have hardly any line breaks, or hardly anything else. */
export async function fitBreaks(
  corpus: Corpus,
  options: TaskOptions & { isKept?: TermFilter },
): Promise<Breaks | undefined> {
  const texts: SpeakerText[] = [];
  const counter = new TermCounter();
  const rows = sampleSpeakers(corpus, corpus.rowsIn('train'), SAMPLED_DOCUMENTS);
  for await (const document of readBySpeaker(corpus, rows, 'learning where lines break', options)) {
    counter.add(document, spokenWords(document.utterances));
    texts.push({ speaker: speakerKey(document), utterances: document.utterances });
  }
  const common = counter
    .mostFrequent(COMMON_WORDS, MIN_SPEAKERS)
    .map(({ term }) => term)
    .filter(options.isKept ?? Boolean);

  // Of the gaps, how many have no break and how many have one.
  const tallies = (): Map<string, number[]> => new Map(common.map((word) => [word, [0, 0]]));
  const [all, after, before] = [[0, 0], tallies(), tallies()];
  for (const { utterances } of texts) {
    forEachGap(utterances, (first, second, isBreak) => {
      for (const tally of [all, after.get(first), before.get(second)]) if (tally) tally[Number(isBreak)]++;
    });
  }
  if (common.length === 0 || Math.min(...all) < FEWEST_BREAKS_A_TEXT * texts.length) return undefined;

  const logOdds = (tally: readonly number[]): number => {
    const [without, within] = tally.map((count, kind) => count + (PRIOR_GAPS * all[kind]) / sum(all));
    return Math.log(within / without);
  };
  const base = logOdds(all);
  const added = (byWord: Map<string, number[]>): number[] =>
    Array.from(byWord.values(), (tally) => Number((logOdds(tally) - base).toFixed(3)));
  const table = { base, words: common.join(' '), after: added(after), before: added(before) };
  const measure = breakMeasurer(table);
  const { lengths, norms } = fitNorms<keyof typeof FLOORS>(texts, measure, FLOORS, new Random(0, 'breaks'));
  return { ...table, lengths, norms };
}
