// Keeps a text's most telling runs in a vector of fixed length. Each float's bits hold one run's id and its weight. Read as
// numbers they are all below 1e-18, so a cosine or a distance of the whole vector is not moved by them.
import { ID_BITS, type Run } from './runs.js';

const KEPT_ID_BITS = 24;
const LEVEL_BITS = 5;
const LEVELS = 2 ** LEVEL_BITS;
const LEVELS_A_DOUBLING = 4;
/** The bits of the smallest ordinary float. Some programs round smaller ones to 0, which here is an empty place. */
const FIRST_CODE = 2 ** 23;
const WEIGHT_AT = Float32Array.from({ length: LEVELS }, (_, level) => 2 ** (-level / LEVELS_A_DOUBLING));

export interface RunSet {
  /** In the order of their ids. */
  codes: Int32Array;
  /** The length of their weights. */
  norm: number;
}

export function keptId({ id }: Pick<Run, 'id'>): number {
  return id >>> (ID_BITS - KEPT_ID_BITS);
}

/** If there is no room for all, the runs with the most `worth` are kept. */
export function pack(runs: readonly Run[], weights: Float64Array, into: Float32Array, worth = weights): void {
  const levels = levelsOf(weights);
  const ranks = worth === weights ? levels : levelsOf(worth);
  const kept = Float64Array.from(runs, (run, index) =>
    // Sorted by rank, and within a rank by id, which is as good as at random and alike in every text.
    levels[index] < LEVELS
      ? (ranks[index] * 2 ** KEPT_ID_BITS + keptId(run)) * LEVELS + levels[index]
      : Infinity,
  )
    .sort()
    .subarray(0, into.length)
    .filter(Number.isFinite);
  const codes = new Int32Array(kept.map((key) => FIRST_CODE + (key % (2 ** KEPT_ID_BITS * LEVELS))));
  into.set(new Float32Array(codes.sort().buffer));
}

/** 0 for the largest value, and more for smaller ones. */
function levelsOf(values: Float64Array): Float64Array {
  const largest = values.reduce((most, value) => Math.max(most, value), 0);
  return values.map((value) => Math.round(LEVELS_A_DOUBLING * Math.log2(largest / value)));
}

export function unpack(packed: Float32Array): RunSet {
  const end = packed.indexOf(0);
  const codes = new Int32Array(packed.buffer, packed.byteOffset, end < 0 ? packed.length : end).slice();
  let squares = 0;
  for (let at = 0; at < codes.length; at++) squares += weightOf(codes[at]) ** 2;
  return { codes, norm: Math.sqrt(squares) };
}

function weightOf(code: number): number {
  return WEIGHT_AT[code & (LEVELS - 1)];
}

/** The weights that `visit` is given have length 1. */
export function forEachRun({ codes, norm }: RunSet, visit: (id: number, weight: number) => void): void {
  for (const code of codes) visit((code - FIRST_CODE) >> LEVEL_BITS, weightOf(code) / norm);
}

/** The cosine of two sets. `onShared` is told what each run that both hold adds to it. */
export function cosineOf(
  left: RunSet,
  right: RunSet,
  onShared?: (id: number, product: number) => void,
): number {
  const [one, other] = [left.codes, right.codes];
  const scale = 1 / (left.norm * right.norm);
  let total = 0;
  for (let at = 0, to = 0; at < one.length && to < other.length;) {
    const gap = (one[at] >> LEVEL_BITS) - (other[to] >> LEVEL_BITS);
    if (gap === 0) {
      const product = weightOf(one[at]) * weightOf(other[to]) * scale;
      total += product;
      onShared?.((one[at] - FIRST_CODE) >> LEVEL_BITS, product);
    }
    // Which side is behind cannot be predicted, so the sign bit moves it on, with no branch.
    at += (gap - 1) >>> 31;
    to += (-gap - 1) >>> 31;
  }
  return total;
}
