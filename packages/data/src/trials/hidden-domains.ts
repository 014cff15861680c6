// Notices corpora that were ingested together without a domain. Their texts fall into two kinds, and no speaker and
// no conversation is of both. Differences between speakers are never that clean, and roles share conversations.
import { Random, type TaskOptions, groupBy, mean, range, reportProgress, sum } from '@parlance/core';
import type { Corpus } from '../corpus/corpus.js';
import { fairShare, thinned } from '../corpus/fair-share.js';
import type { Document } from '../document.js';
import { spokenWords } from '../text/words.js';

const MAX_DOCUMENTS = 1000;
const MIN_WORDS = 20;
const CHARACTERS_READ = 10_000;
const COMMON_WORDS = 150;
/** The search starts from each of the features that best keep speakers whole, and sharpens it so many times. */
const STARTS = 6;
const SHARPENINGS = 8;
/** Each kind needs this many speakers with several documents. */
const MIN_SPEAKERS = 5;
/** Documents in another kind than the rest of their speaker or conversation, as a share of the rarer kind. */
const MAX_STRAYS = 0.1;
/** The distance between the two kinds' means, in standard deviations. Cutting one bell curve in two gives 2.7. */
const MIN_SEPARATION = 4;
const VARIANCE_FLOOR = 0.05;

export interface HiddenDomains {
  /** An id from each kind of text. */
  examples: [string, string];
  /** The share of the documents that are of the rarer kind. */
  share: number;
}

/** Looks within each domain of these rows. It reads at most a thousand documents of each. */
export async function findHiddenDomains(
  corpus: Corpus,
  rows: readonly number[],
  task: TaskOptions = {},
): Promise<HiddenDomains | undefined> {
  const usable = rows.filter((row) => corpus.entries[row].wordCount >= MIN_WORDS);
  for (const own of groupBy(usable, (row) => corpus.entries[row].domain ?? '').values()) {
    const documents: Document[] = [];
    const sample = sampleBySpeaker(corpus, own);
    for await (const batch of corpus.batches(sample)) {
      await reportProgress(task, { task: 'comparing texts', done: documents.length, total: sample.length });
      for (const document of batch)
        documents.push({
          ...document,
          utterances: document.utterances.join('\n').slice(0, CHARACTERS_READ).split('\n'),
        });
    }
    const found = documents.length >= 4 * MIN_SPEAKERS && twoKinds(documents);
    if (found) return found;
  }
  return undefined;
}

export function describeHiddenDomains({ examples, share }: HiddenDomains): string {
  return (
    `The texts are of two kinds that share no speakers: ${Math.round(100 * share)}% are like ` +
    `${JSON.stringify(examples[0])}, and the others like ${JSON.stringify(examples[1])}. Pairs across them are too ` +
    'easy to tell apart. If they come from different sources, ingest each with its own --domain.'
  );
}

function sampleBySpeaker({ entries }: Corpus, rows: readonly number[]): number[] {
  const random = new Random(0, 'hidden domains');
  const speakers = random.shuffled(groupBy(rows, (row) => entries[row].speaker).values());
  const most = fairShare(speakers.map(({ length }) => length));
  return thinned(speakers.flat(), speakers, most, random).slice(0, MAX_DOCUMENTS);
}

/** The rates of the common words, of capitals, of marks and of line breaks, each with mean 0 and variance 1. */
function featuresOf(documents: readonly Document[]): number[][] {
  const words = documents.map(({ utterances }) => spokenWords(utterances));
  const counts = words.map((own) => groupBy(own, (word) => word));
  const common = [
    ...groupBy(
      counts.flatMap((own) => [...own.keys()]),
      (word) => word,
    ),
  ]
    .sort(([, one], [, other]) => other.length - one.length)
    .slice(0, COMMON_WORDS);
  const texts = documents.map(({ utterances }) => utterances.join('\n'));
  const columns = [
    ...common.map(([word]) => counts.map((own) => own.get(word)?.length ?? 0)),
    ...[/\p{Lu}/gu, /,/g, /\./g, /\?/g, /-/g, /\n/g].map((mark) =>
      texts.map((text) => text.match(mark)?.length ?? 0),
    ),
  ];
  return columns.map((column) => {
    const rates = column.map((count, index) => Math.sqrt(count / (words[index].length || 1)));
    const { centre, variance } = momentsOf(rates);
    return rates.map((rate) => (rate - centre) / (Math.sqrt(variance) || 1));
  });
}

/** The documents in order along some direction, cut in two. */
interface Division {
  rare: number[];
  usual: number[];
  /** In standard deviations. */
  separation: number;
}

function twoKinds(documents: readonly Document[]): HiddenDomains | undefined {
  const columns = featuresOf(documents);
  const [speakers, conversations] = (['speaker', 'conversation'] as const).map((label) => [
    ...groupBy(documents.keys(), (index) => documents[index][label]).values(),
  ]);
  const strayShare = ({ rare }: Division, groups: number[][]): number => {
    const isRare = new Set(rare);
    const strays = groups.map((own) => {
      const { length } = own.filter((index) => isRare.has(index));
      return Math.min(length, own.length - length);
    });
    return sum(strays) / rare.length;
  };
  const isPeopled = (kind: number[]): boolean =>
    [...groupBy(kind, (index) => documents[index].speaker).values()].filter(({ length }) => length > 1)
      .length >= MIN_SPEAKERS;

  const starts = columns
    .map(divide)
    .filter(({ rare }) => isPeopled(rare))
    .map((division) => ({ division, strays: strayShare(division, speakers) }))
    .sort((one, other) => one.strays - other.strays);
  for (let { division } of starts.slice(0, STARTS)) {
    for (let turn = 0; turn < SHARPENINGS && division.rare.length > 0; turn++)
      division = sharpened(division, columns);
    const { rare, usual, separation } = division;
    const isClean = [speakers, conversations].every((groups) => strayShare(division, groups) <= MAX_STRAYS);
    if (!(isClean && separation >= MIN_SEPARATION && isPeopled(rare) && isPeopled(usual))) continue;
    const [one, other] = [rare, usual].map((kind) => documents[kind[kind.length >> 1]].id);
    return { examples: [one, other], share: rare.length / documents.length };
  }
  return undefined;
}

/** Divides again along the direction that best tells the two kinds apart, with the features taken as independent. */
function sharpened({ rare, usual }: Division, columns: readonly number[][]): Division {
  const places = columns[0].map(() => 0);
  for (const column of columns) {
    const [one, other] = [rare, usual].map((kind) => momentsOf(kind.map((index) => column[index])));
    const weight = (one.centre - other.centre) / (one.variance + other.variance + VARIANCE_FLOOR);
    column.forEach((value, index) => (places[index] += weight * value));
  }
  return divide(places);
}

function divide(places: readonly number[]): Division {
  const order = range(places.length).sort((one, other) => places[one] - places[other]);
  const cut = bestCut(order.map((index) => places[index]));
  const [rare, usual] = [order.slice(0, cut), order.slice(cut)].sort(
    (one, other) => one.length - other.length,
  );
  const [one, other] = [rare, usual].map((kind) => momentsOf(kind.map((index) => places[index])));
  const separation = Math.abs(one.centre - other.centre) / Math.sqrt((one.variance + other.variance) / 2);
  return { rare, usual, separation };
}

/** Otsu's method: the cut of ascending values with mean 0 that leaves the most variance between its two sides. */
function bestCut(values: readonly number[]): number {
  let [best, highest, below] = [0, 0, 0];
  for (let cut = 1; cut < values.length; cut++) {
    below += values[cut - 1];
    const between = below ** 2 / (cut * (values.length - cut));
    if (between > highest) [best, highest] = [cut, between];
  }
  return best;
}

function momentsOf(values: readonly number[]): { centre: number; variance: number } {
  const centre = mean(values);
  return { centre, variance: mean(values.map((value) => (value - centre) ** 2)) };
}
