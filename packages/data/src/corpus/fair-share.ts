// Real corpora are lopsided: a host or a chair may have more documents than everyone else together.
import { type Random, sum } from '@parlance/core';

const FEWEST_CAPPED = 20;
const TIMES_THE_MEDIAN = 5;
const SMALL_SHARE = 0.02;

/**
 * From each speaker's number of documents, the most that one speaker should count for. Anyone above it has far more
 * than the usual speaker and a large part of the whole, so an ordinary corpus has no one above it.
 */
export function fairShare(counts: readonly number[]): number {
  const median = Float64Array.from(counts).sort()[(counts.length - 1) >> 1] ?? 0;
  const usual = Math.max(FEWEST_CAPPED, TIMES_THE_MEDIAN * median);
  return Math.max(usual, Math.ceil(SMALL_SHARE * sum(counts.map((count) => Math.min(count, usual)))));
}

/** `items` in their order, less a random part of each group that has more than `most`. */
export function thinned<Item>(
  items: readonly Item[],
  groups: readonly (readonly Item[])[],
  most: number,
  random: Random,
): Item[] {
  const dropped = new Set(
    groups.flatMap((own) => (own.length > most ? random.shuffled(own).slice(most) : [])),
  );
  return items.filter((item) => !dropped.has(item));
}
