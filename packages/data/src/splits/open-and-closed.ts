// The two splits of Boenninghoff et al. (2020): nothing shared with training, or everything but the documents.
import { InputError, type Random, chunks, groupBy, sum } from '@parlance/core';
import { fairShare } from '../corpus/fair-share.js';
import type { DocumentEntry } from '../document.js';
import { partition } from './partition.js';

/** Topics are dealt first. Each speaker then joins one part, and loses their documents on other parts' topics. */
export function openSet(
  entries: readonly DocumentEntry[],
  shares: readonly number[],
  random: Random,
): (number | undefined)[] {
  const topics = [...groupBy(entries, ({ topic }) => topic)];
  if (topics.length < shares.length) {
    throw new InputError(
      `An open-set split needs at least ${shares.length} topics, and the corpus has ${topics.length}. ` +
        'Give topics to ingest, with --metadata.',
    );
  }
  const units = topics.map(([, own]) => ({
    speakers: 1,
    documents: own.length,
    words: 0,
    conversations: [],
  }));
  const partOfTopic = new Map<string | undefined, number>(
    partition(units, shares, random).map((part, index) => [topics[index][0], part]),
  );
  const parts = entries.map((): number | undefined => undefined);
  const filled = shares.map(() => 0);
  const placed = new Set<string | undefined>();
  const { speakers, most } = speakersOf(entries);
  for (const own of random.shuffled(speakers)) {
    const choices = [...groupBy(own, (index) => partOfTopic.get(entries[index].topic))].map(
      ([part, kept]) => {
        const partners = kept.filter((index) => placed.has(entries[index].conversation)).length;
        // Keeping documents and whole conversations counts, but a part that lags behind its share counts more.
        return { part, kept, worth: (kept.length + partners) * (shares[part] / (filled[part] + 1)) ** 4 };
      },
    );
    const [best] = choices.sort((one, other) => other.worth - one.worth);
    if (!best) continue;
    filled[best.part] += Math.min(best.kept.length, most);
    for (const index of best.kept) {
      parts[index] = best.part;
      if (entries[index].conversation !== undefined) placed.add(entries[index].conversation);
    }
  }
  return parts;
}

/** Every speaker keeps a document in train. Others move two at a time, so that they give a positive trial. */
export function closedSet(
  entries: readonly DocumentEntry[],
  shares: readonly number[],
  random: Random,
): (number | undefined)[] {
  const { speakers, most } = speakersOf(entries);
  const documents = sum(speakers.map(({ length }) => Math.min(length, most)));
  const pairs = speakers
    .flatMap((own) => chunks(random.shuffled(own).slice(1, most), 2))
    .filter(({ length }) => length === 2);
  const parts = entries.map(() => 0);
  const filled = shares.map(() => 0);
  for (const pair of random.shuffled(pairs)) {
    const fill = shares.map((share, part) => (part === 0 ? 1 : filled[part] / (share * documents)));
    const part = fill.indexOf(Math.min(...fill));
    for (const index of pair) parts[index] = part;
    filled[part] += pair.length;
  }
  return parts;
}

/** The positions of each speaker's entries, and how many of them count towards a part's share. */
function speakersOf(entries: readonly DocumentEntry[]): { speakers: number[][]; most: number } {
  const speakers = [...groupBy(entries.keys(), (index) => entries[index].speaker).values()];
  return { speakers, most: fairShare(speakers.map(({ length }) => length)) };
}
