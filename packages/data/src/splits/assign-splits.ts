// Assigns documents to train, dev and test, from their labels and sizes alone.
import { InputError, Random, type TaskOptions, groupBy } from '@parlance/core';
import type { Corpus } from '../corpus/corpus.js';
import { type DocumentEntry, SPLITS, type Split, lastingSpeaker } from '../document.js';
import { bySpeaker } from './by-speaker.js';
import { closedSet, openSet } from './open-and-closed.js';

export const SPLIT_KINDS = ['speakers', 'open', 'closed'] as const;

/** How `assignSplits` divides a corpus. */
export interface SplitOptions extends Pick<TaskOptions, 'onWarning'> {
  seed?: number;
  /** The share of the documents for dev: 0.2 by default. */
  dev?: number;
  /** The share for test: 0.2 by default. Train has the rest. */
  test?: number;
  /**
   * `speakers` (the default): no speaker is in two splits. `open`: no topic is either.
   * `closed`: dev and test hold other documents by the speakers of train.
   */
  kind?: (typeof SPLIT_KINDS)[number];
}

const COPIES = 'the same text is in another split';
const SPLITTERS = { speakers: bySpeaker, open: openSet, closed: closedSet };

/**
 * The split of each row, for `withSplits`. Each domain is shared out by itself, except in an `open` split. A document
 * that fits no split has none, and `onWarning` hears why.
 */
export function assignSplits(corpus: Corpus, options: SplitOptions = {}): (Split | undefined)[] {
  const { seed = 0, dev = 0.2, test = 0.2, kind = 'speakers', onWarning } = options;
  if (!(dev >= 0 && test >= 0 && dev + test < 1)) {
    throw new InputError(
      `The shares for dev (${dev}) and test (${test}) must be 0 or more, and sum to less than 1.`,
    );
  }
  const shareOf = { train: 1 - dev - test, dev, test };
  const names = SPLITS.filter((name) => shareOf[name] > 0);
  const entries = corpus.entries
    .filter(({ speaker }) => speaker !== undefined)
    // One name in two joined corpora may be one person, who must not be in two splits.
    .map((entry) => (entry.sourceSpeaker ? { ...entry, speaker: lastingSpeaker(entry) } : entry))
    .sort((one, other) => (one.id < other.id ? -1 : 1));
  const speakers = new Set(entries.map(({ speaker }) => speaker)).size;
  const needed = kind === 'closed' ? 2 : 2 * names.length;
  if (speakers < needed) {
    throw new InputError(
      `${corpus.name} has ${speakers} known speaker${speakers === 1 ? '' : 's'}. ` +
        `Splitting it into ${names.join(', ')} needs at least ${needed}, so that each split has two.`,
    );
  }
  const leaveOut = (count: number, why: string): void => {
    if (count > 0) onWarning?.(`${count} of ${corpus.entries.length} documents are in no split: ${why}.`);
  };
  leaveOut(corpus.entries.length - entries.length, 'they have no speaker');

  const shares = names.map((name) => shareOf[name]);
  const splits = corpus.entries.map((): Split | undefined => undefined);
  // A topic may span domains, and an open split must keep it whole.
  const { large, small } = kind === 'open' ? { large: [entries], small: [] } : domainsOf(entries, needed);
  let unplaced = 0;
  for (const own of large) {
    SPLITTERS[kind](own, shares, new Random(seed, 'split', kind)).forEach((part, index) => {
      if (part === undefined) unplaced++;
      else splits[corpus.rowOf(own[index].id)!] = names[part];
    });
  }
  for (const { id } of small) splits[corpus.rowOf(id)!] = 'train';
  if (small.length > 0) {
    const domains = [...new Set(small.map(({ domain }) => domain ?? 'unnamed'))];
    onWarning?.(
      `These domains have fewer than ${needed} speakers, so all are in train: ${domains.join(', ')}.`,
    );
  }
  leaveOut(unplaced, "their topic is unknown, or not in their speaker's split");
  leaveOut(separateCopies(corpus.entries, splits), COPIES);
  const empty = names.find((name) => !splits.includes(name));
  if (empty) {
    const more = {
      speakers: 'speakers with texts of their own',
      open: 'speakers and topics',
      closed: 'documents a speaker (at least three)',
    };
    throw new InputError(
      `${corpus.name} leaves nothing for the ${empty} split. It needs more ${more[kind]}.`,
    );
  }
  if (speakers === entries.length) {
    onWarning?.('Every speaker has one document. Trials need speakers with two or more.');
  }
  return splits;
}

/** Each speaker goes with the domain that has most of their documents. `small` domains cannot be split. */
function domainsOf(
  entries: DocumentEntry[],
  neededSpeakers: number,
): { large: DocumentEntry[][]; small: DocumentEntry[] } {
  const homes = new Map<string | undefined, string>();
  for (const [speaker, own] of groupBy(entries, (entry) => entry.speaker)) {
    const byDomain = [...groupBy(own, ({ domain = '' }) => domain)];
    homes.set(speaker, byDomain.sort(([, one], [, other]) => other.length - one.length)[0][0]);
  }
  const domains = [...groupBy(entries, ({ speaker }) => homes.get(speaker)).values()];
  const isLarge = (own: DocumentEntry[]): boolean =>
    new Set(own.map(({ speaker }) => speaker)).size >= neededSpeakers;
  if (!domains.some(isLarge)) return { large: [entries], small: [] };
  return { large: domains.filter(isLarge), small: domains.filter((own) => !isLarge(own)).flat() };
}

/** The splits that `model` gives the same documents or their speakers, for another transcription of a corpus. */
export function splitsLike(
  corpus: Corpus,
  model: Corpus,
  { onWarning }: Pick<TaskOptions, 'onWarning'> = {},
): (Split | undefined)[] {
  const splitOfSpeaker = new Map(
    model.entries
      .filter(({ speaker, split }) => speaker && split)
      .map(({ speaker, split }) => [speaker, split]),
  );
  const splits = corpus.entries.map(({ id, speaker }) => {
    const twin = model.entries[model.rowOf(id) ?? -1] as DocumentEntry | undefined;
    return twin && twin.speaker === speaker ? twin.split : splitOfSpeaker.get(speaker);
  });
  const unplaced = splits.filter((split) => !split).length;
  if (unplaced === splits.length)
    throw new InputError(`${model.name} has no split for any speaker of ${corpus.name}.`);
  if (unplaced > 0)
    onWarning?.(
      `${unplaced} of ${splits.length} documents are in no split: ${model.name} has none for them.`,
    );
  const copies = separateCopies(corpus.entries, splits);
  if (copies > 0) onWarning?.(`${copies} of ${splits.length} documents are in no split: ${COPIES}.`);
  return splits;
}

/** Leaves a repeated text in the first of train, dev and test that has it. Returns how many copies lost their split. */
function separateCopies(entries: readonly DocumentEntry[], splits: (Split | undefined)[]): number {
  let copies = 0;
  for (const rows of groupBy(entries.keys(), (row) => splits[row] && entries[row].textHash).values()) {
    if (rows.length === 1) continue;
    const home = SPLITS.find((split) => rows.some((row) => splits[row] === split));
    for (const row of rows.filter((row) => splits[row] !== home)) {
      splits[row] = undefined;
      copies++;
    }
  }
  return copies;
}
