// The usual split: no speaker in two parts, and few conversations cut.
import { type Random, groupBy, range, sum } from '@parlance/core';
import { fairShare } from '../corpus/fair-share.js';
import { labelCodes } from '../corpus/label-codes.js';
import type { DocumentEntry } from '../document.js';
import { type Unit, partition } from './partition.js';

/** The part of each entry. All entries have a speaker. */
export function bySpeaker(
  entries: readonly DocumentEntry[],
  shares: readonly number[],
  random: Random,
): (number | undefined)[] {
  const speakerOf = labelCodes(entries, 'speaker');
  const leaderOf = joinSpeakersWhoShareText(entries, speakerOf, shares);
  const counts = [...groupBy(speakerOf, (speaker) => speaker).values()].map(({ length }) => length);
  const most = fairShare(counts);
  const unitOf = new Int32Array(entries.length);
  const units = [...groupBy(entries.keys(), (index) => leaderOf(speakerOf[index])).values()].map(
    (own, unit): Unit => {
      for (const index of own) unitOf[index] = unit;
      const speakers = [...groupBy(own, (index) => speakerOf[index]).values()];
      // A host counts for a fair share only, or one person would fill a part.
      const weightOf = (index: number): number => Math.min(1, most / counts[speakerOf[index]]);
      return {
        speakers: speakers.length,
        documents: sum(speakers.map(({ length }) => Math.min(length, most))),
        words: sum(own.map((index) => weightOf(index) * entries[index].wordCount)),
        conversations: [],
        isFixed: speakers.some(({ length }) => length > most),
      };
    },
  );
  let shared = 0;
  for (const sides of groupBy(entries.keys(), (index) => entries[index].conversation).values()) {
    const present = new Set(sides.map((index) => unitOf[index]));
    if (present.size < 2) continue;
    for (const unit of present) units[unit].conversations.push(shared);
    shared++;
  }
  const parts = partition(units, shares, random);
  return Array.from(unitOf, (unit) => parts[unit]);
}

/** Union-find. A text that very many speakers share, such as "Okay.", must not join them all, so groups are capped. */
function joinSpeakersWhoShareText(
  entries: readonly DocumentEntry[],
  speakerOf: Int32Array,
  shares: readonly number[],
): (speaker: number) => number {
  const count = new Set(speakerOf).size;
  const largest = Math.max(2, (count * Math.max(...shares)) / 2);
  const parents = range(count);
  const sizes = parents.map(() => 1);
  const leaderOf = (speaker: number): number => {
    while (parents[speaker] !== speaker) speaker = parents[speaker] = parents[parents[speaker]];
    return speaker;
  };
  for (const [first, ...copies] of groupBy(entries.keys(), (index) => entries[index].textHash).values()) {
    for (const copy of copies) {
      const [one, other] = [leaderOf(speakerOf[first]), leaderOf(speakerOf[copy])];
      if (one === other || sizes[one] + sizes[other] > largest) continue;
      parents[other] = one;
      sizes[one] += sizes[other];
    }
  }
  return leaderOf;
}
