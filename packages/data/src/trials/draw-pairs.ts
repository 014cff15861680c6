// Draws the positive and negative pairs of one level.
import { Random, groupBy } from '@parlance/core';
import { fairShare, thinned } from '../corpus/fair-share.js';
import { UNKNOWN, knownDifferent, knownEqual, labelCodes } from '../corpus/label-codes.js';
import type { DocumentEntry } from '../document.js';
import type { Level } from '../trial.js';

export type Pair = [left: number, right: number];
export type MatchLabel = 'gender' | 'role';

export interface DrawSettings {
  seed: number;
  match: readonly MatchLabel[];
  /** By default 20, and less for a speaker who would otherwise dominate. */
  maxPerSpeaker?: number;
}

/** Each round offers every document two new partners. The limit keeps the time linear when few pairs qualify. */
const MAX_ROUNDS = 100;
const DEFAULT_MAX_PER_SPEAKER = 20;
/** A speaker with more than a fair share of the documents gets this share of the positives, or the mean if more. */
const DOMINANT_SHARE = 0.05;

/** Pairs of positions in `entries`, which are of one domain and have a speaker and the labels to match on. */
export class PairDrawer {
  readonly #settings: DrawSettings;
  readonly #maxPerSpeaker: number;
  readonly #strata: number[][];
  /** The same with only a fair share of any speaker's documents, or most pairs would be the host's. */
  readonly #fairStrata: number[][];
  readonly #dominant: Set<number>;
  readonly #speaker: Int32Array;
  readonly #conversation: Int32Array;
  readonly #topic: Int32Array;
  readonly #text: Int32Array;
  readonly #positives = new Map<boolean, Pair[]>();

  constructor(entries: readonly DocumentEntry[], settings: DrawSettings) {
    this.#settings = settings;
    const stratumOf = (row: number): string =>
      JSON.stringify(settings.match.map((name) => entries[row][name]));
    this.#strata = [...groupBy(entries.keys(), stratumOf).values()];
    this.#speaker = labelCodes(entries, 'speaker');
    this.#conversation = labelCodes(entries, 'conversation');
    this.#topic = labelCodes(entries, 'topic');
    this.#text = labelCodes(entries, 'textHash');

    this.#maxPerSpeaker = settings.maxPerSpeaker ?? DEFAULT_MAX_PER_SPEAKER;
    const rows = [...entries.keys()];
    const speakers = [...groupBy(rows, (row) => this.#speaker[row]).values()];
    const most = Math.max(fairShare(speakers.map(({ length }) => length)), settings.maxPerSpeaker ?? 0);
    const kept = new Set(thinned(rows, speakers, most, new Random(settings.seed, 'fair share')));
    this.#fairStrata = this.#strata.map((stratum) => stratum.filter((row) => kept.has(row)));
    this.#dominant = new Set(speakers.flatMap((own, speaker) => (own.length > most ? [speaker] : [])));
  }

  positives(level: Level): Pair[] {
    // Without topics, `harder` still has a meaning: another conversation against the same one.
    const needsTopics =
      level === 'hard' || (level === 'harder' && this.#topic.some((code) => code !== UNKNOWN));
    const pairs = this.#positives.get(needsTopics) ?? this.#drawPositives(needsTopics);
    this.#positives.set(needsTopics, pairs);
    return pairs;
  }

  /** As many as there are positives, if the documents give that many. */
  negatives(level: Level): Pair[] {
    const positives = this.positives(level);
    const groups =
      level === 'base'
        ? this.#fairStrata
        : level === 'hard'
          ? grouped(this.#fairStrata, this.#topic)
          : grouped(this.#strata, this.#conversation);
    const random = new Random(this.#settings.seed, 'negative trials', level);
    const speaker = this.#speaker;
    // A negative has two speakers, so twice the cap leaves room for as many negatives as positives.
    const room = new Float64Array(speaker.length).fill(2 * this.#maxPerSpeaker);
    // Where a host is in every conversation, `harder` has no other negatives.
    if (level !== 'harder')
      for (const host of this.#dominant) room[host] = 2 * this.#dominantLimit(positives);
    const isOpen = (left: number, right: number): boolean =>
      room[speaker[left]] > 0 && room[speaker[right]] > 0;
    const qualifies = (left: number, right: number): boolean =>
      speaker[left] !== speaker[right] &&
      isOpen(left, right) &&
      this.#text[left] !== this.#text[right] &&
      (level === 'harder' || !knownEqual(this.#conversation, left, right));
    const pairs: Pair[] = [];
    for (const [left, right] of candidates(groups, qualifies, random)) {
      if (pairs.length >= positives.length) break;
      if (!isOpen(left, right)) continue;
      room[speaker[left]]--;
      room[speaker[right]]--;
      pairs.push([left, right]);
    }
    return pairs;
  }

  #drawPositives(needsTopics: boolean): Pair[] {
    const random = new Random(this.#settings.seed, 'positive trials');
    const qualifies = (left: number, right: number): boolean =>
      this.#text[left] !== this.#text[right] &&
      !knownEqual(this.#conversation, left, right) &&
      (!needsTopics || knownDifferent(this.#topic, left, right));
    const pairs: Pair[] = [];
    const bySpeaker = groupBy(grouped(this.#fairStrata, this.#speaker), ([row]) => this.#speaker[row]);
    for (const groups of bySpeaker.values()) {
      let room = this.#maxPerSpeaker;
      for (const pair of candidates(groups, qualifies, random)) {
        pairs.push(pair);
        if (--room === 0) break;
      }
    }
    const limit = this.#dominantLimit(pairs);
    return [...groupBy(pairs, ([row]) => this.#speaker[row])].flatMap(([speaker, own]) =>
      this.#dominant.has(speaker) ? own.slice(0, limit) : own,
    );
  }

  #dominantLimit(positives: readonly Pair[]): number {
    if (this.#settings.maxPerSpeaker !== undefined) return this.#maxPerSpeaker;
    const speakers = new Set(positives.map(([row]) => this.#speaker[row])).size;
    return Math.min(
      this.#maxPerSpeaker,
      Math.ceil(positives.length * Math.max(DOMINANT_SHARE, 1 / speakers)),
    );
  }
}

function grouped(strata: readonly number[][], codes: Int32Array): number[][] {
  const codeOf = (row: number): number | undefined => (codes[row] === UNKNOWN ? undefined : codes[row]);
  return strata.flatMap((rows) => [...groupBy(rows, codeOf).values()]);
}

/**
 * The pairs within each group, none twice. Every group is shuffled into a ring, and round d pairs documents that
 * are d places apart, so that all documents are used about equally often wherever the caller stops.
 */
function* candidates(
  groups: readonly number[][],
  qualifies: (left: number, right: number) => boolean,
  random: Random,
): Generator<Pair> {
  let rings = groups.filter(({ length }) => length > 1).map((group) => random.shuffled(group));
  for (let distance = 1; distance <= MAX_ROUNDS && rings.length > 0; distance++) {
    const round: Pair[] = [];
    for (const ring of rings) {
      const places = 2 * distance === ring.length ? distance : ring.length;
      for (let place = 0; place < places; place++) {
        const partner = ring[(place + distance) % ring.length];
        if (qualifies(ring[place], partner)) round.push([ring[place], partner]);
      }
    }
    yield* random.shuffled(round);
    rings = rings.filter(({ length }) => length >= 2 * (distance + 1));
  }
}
