// Learns what each kind of training speech is like, so that a model can tell how far a new text lies from it.
import { Random, type TaskOptions, groupBy, mean, sum } from '@parlance/core';
import { type Corpus, spokenWords } from '@parlance/data';
import {
  type Conventions,
  type FamiliarSpeech,
  type Measures,
  WORD_MEASURES,
  type WordMeasures,
  deviation,
  expectedRoot,
  foreignness,
  measureConventions,
  measureLayout,
  spokenTerms,
  wordMeasurer,
} from '@parlance/models/internal';
import type { TermFilter } from '../data/proper-names.js';
import {
  type TermCount,
  TermCounter,
  readBySpeaker,
  sampleSpeakers,
  speakerKey,
} from '../data/vocabulary.js';
import { type SpeakerText, fitNorms } from './norms.js';

const SAMPLED_DOCUMENTS = 1500;
const MAX_DOMAINS = 64;
const KNOWN_WORDS = 4000;
const KNOWN_PAIRS = 3000;
const COMMON_WORDS = 200;
const MIN_SPEAKERS = 3;
/** Keeps a word that hardly varies among the training texts from ruling the distance. */
const VARIANCE_FLOOR = 0.02;
const LEAST_SPREAD = 2;

const FLOORS: Measures & Conventions = {
  unknownWords: 0.015,
  unknownPairs: 0.015,
  uncommonWords: 0.015,
  distance: 0.1,
  lineLength: 0.15,
  lineSpread: 0.08,
  capitals: 0.03,
  marks: 0.03,
  fillers: 0.015,
  contractions: 0.015,
  repeats: 0.015,
};

interface Text extends SpeakerText {
  words: string[];
}

/** One for each domain of the rows. `isKept` says which words may be stored. */
export async function fitFamiliarSpeech(
  corpus: Corpus,
  rows: readonly number[],
  options: TaskOptions,
  isKept: TermFilter = () => true,
): Promise<FamiliarSpeech[]> {
  const domains = [...groupBy(rows, (row) => corpus.entries[row].domain ?? '').values()]
    .sort((one, other) => other.length - one.length)
    .slice(0, MAX_DOMAINS);
  const kinds: FamiliarSpeech[] = [];
  for (const own of domains) {
    const texts: Text[] = [];
    const [words, pairs] = [new TermCounter(), new TermCounter()];
    const sample = sampleSpeakers(corpus, own, SAMPLED_DOCUMENTS);
    for await (const document of readBySpeaker(corpus, sample, 'learning the vocabulary', options)) {
      const spoken = spokenWords(document.utterances);
      words.add(document, spoken);
      pairs.add(document, spokenTerms('pairs', spoken, new Set()));
      texts.push({ speaker: speakerKey(document), utterances: document.utterances, words: spoken });
    }
    const [knownWords, knownPairs] = [
      widelyUsed(words, KNOWN_WORDS, isKept),
      widelyUsed(pairs, KNOWN_PAIRS, isKept),
    ];
    kinds.push(fitKind(texts, knownWords, knownPairs));
  }
  return kinds;
}

/** A model for unseen kinds of speech must take any transcriber's conventions. */
export function withoutConventions(kind: FamiliarSpeech): FamiliarSpeech {
  return {
    ...kind,
    norms: { ...kind.norms, fillers: undefined, contractions: undefined, repeats: undefined },
  };
}

interface Known {
  terms: string[];
  /** Those that would still be known with one speaker fewer, so that a training text can be measured as a new one is. */
  withoutOne: string[];
}

function widelyUsed(counter: TermCounter, limit: number, isKept: TermFilter): Known {
  const all = counter.mostFrequent(Infinity, MIN_SPEAKERS).filter(({ term }) => isKept(term));
  const ranked = all.map(({ speakers }) => speakers).sort((one, other) => other - one);
  const least = ranked.length > limit ? ranked[limit] + 1 : MIN_SPEAKERS;
  const usedBy = (count: number): string[] =>
    all.filter(({ speakers }) => speakers >= count).map(({ term }: TermCount) => term);
  return { terms: usedBy(least), withoutOne: usedBy(least + 1) };
}

function fitKind(all: readonly Text[], words: Known, pairs: Known): FamiliarSpeech {
  const common = words.withoutOne.slice(0, COMMON_WORDS);
  const vocabulary = (others: readonly string[]): string => [...new Set([...common, ...others])].join(' ');
  const usage = commonWordUsage(all, common);
  const measure = wordMeasurer({
    ...usage,
    words: vocabulary(words.withoutOne),
    pairs: pairs.withoutOne.join(','),
  });

  const { lengths, norms, wholes, widening } = fitNorms(
    all,
    (utterances, spoken) => ({
      ...measure(spoken),
      ...measureConventions(spoken),
      ...measureLayout(utterances, spoken.length),
    }),
    FLOORS,
    new Random(0, 'familiar speech'),
  );
  const distances = wholes.map(({ measures, terms }) => {
    const deviations = WORD_MEASURES.map((name) => [name, deviation(measures[name], norms[name], terms)]);
    return foreignness(Object.fromEntries(deviations) as WordMeasures);
  });
  const spread = Math.max(widening * Math.sqrt(mean(distances.map((value) => value ** 2))), LEAST_SPREAD);
  return { words: vocabulary(words.terms), pairs: pairs.terms.join(','), ...usage, lengths, norms, spread };
}

function commonWordUsage(
  texts: readonly Text[],
  common: readonly string[],
): Pick<FamiliarSpeech, 'rates' | 'variances'> {
  const ranks = new Map(common.map((word, rank) => [word, rank]));
  const counts = texts.map(({ words }) => {
    const own = new Int32Array(common.length);
    for (const word of words) if (ranks.has(word)) own[ranks.get(word)!]++;
    return own;
  });
  const total = sum(texts.map(({ words }) => words.length));
  const rates = common.map((_, rank) => sum(counts.map((own) => own[rank])) / total);
  const variances = rates.map((rate, rank) => {
    const squares = texts.map(
      ({ words }, index) => (Math.sqrt(counts[index][rank]) - expectedRoot(rate * words.length)) ** 2,
    );
    return (sum(squares) + VARIANCE_FLOOR * texts.length) / total;
  });
  const rounded = (values: number[]): number[] => values.map((value) => Number(value.toPrecision(4)));
  return { rates: rounded(rates), variances: rounded(variances) };
}
