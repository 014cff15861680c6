// Finds how much two texts share word for word. A script, a quotation or a recogniser's loop in both makes strangers
// look alike, and a calibration has seen almost no such pairs.
import { extendHash, hashWord } from '../word-hash.js';
import type { PairCondition } from './condition.js';

/** Runs of words this long are seldom repeated by chance. */
const RUN = 8;
/** Galleries store the hashes. With only a sample of short ones, the text cannot be pieced together from them. */
const [ONE_IN, HASH_BITS] = [4, 24];
/** Chosen on the dev splits, with passages and loops added to both sides: the share at which a log ratio is halved. */
const HALVING_SHARE = 0.02;
/** A text of which the other holds this much is a copy or an excerpt, and not a second text with a passage in common. */
const COPY_SHARE = 0.9;

/** Sorted hashes, each with a last bit of 1 if its run has occurred before. A loop has few distinct runs, so all repeats are kept. */
export function passagesOf(words: readonly string[]): Int32Array {
  const hashes = Int32Array.from(words, hashWord);
  const seen = new Set<number>();
  const kept: number[] = [];
  for (let start = 0; start + RUN <= words.length; start++) {
    let hash = 0;
    for (let place = start; place < start + RUN; place++) hash = extendHash(hash, hashes[place]);
    const short = hash >>> (32 - HASH_BITS);
    if (seen.has(hash)) kept.push(2 * short + 1);
    else if (hash % ONE_IN === 0) kept.push(2 * short);
    seen.add(hash);
  }
  return Int32Array.from(kept).sort();
}

interface Shared {
  /** About what share of the pair's words lie in passages that both texts have. */
  share: number;
  /** The same for the shorter text alone. */
  ofShorter: number;
  isCopy: boolean;
}

export function sharedPassages([left, right]: PairCondition): Shared {
  if (!left.passages || !right.passages) return { share: 0, ofShorter: 0, isCopy: false };
  const [one, other] = [left.passages, right.passages];
  let [runs, hashes] = [0, 0];
  for (let at = 0, to = 0; at < one.length && to < other.length;) {
    const gap = one[at] - other[to];
    if (gap === 0) {
      runs += one[at] & 1 ? 1 : ONE_IN;
      hashes++;
    }
    if (gap <= 0) at++;
    if (gap >= 0) to++;
  }
  return {
    share: runs && runs / Math.sqrt(left.words * right.words),
    ofShorter: runs && runs / Math.min(left.words, right.words),
    isCopy: hashes > COPY_SHARE * Math.min(one.length, other.length),
  };
}

/** The part of a log ratio for one speaker that still holds, given what the two texts share word for word. */
export function originality(pair: PairCondition): number {
  const { share, isCopy } = sharedPassages(pair);
  return isCopy ? 1 : 1 / (1 + (share / HALVING_SHARE) ** 2);
}
