// Labels as small integers, so that loops over millions of pairs compare numbers.
import type { DocumentEntry, LabelName } from '../document.js';

export const UNKNOWN = -1;

/** By row: equal values get equal codes, counted from 0, and a missing value gets UNKNOWN. */
export function labelCodes(entries: readonly DocumentEntry[], name: LabelName | 'textHash'): Int32Array {
  const known = new Map<string, number>();
  const codes = new Int32Array(entries.length).fill(UNKNOWN);
  entries.forEach((entry, row) => {
    const value = entry[name];
    if (value === undefined) return;
    let code = known.get(value);
    if (code === undefined) known.set(value, (code = known.size));
    codes[row] = code;
  });
  return codes;
}

export function knownEqual(codes: Int32Array, one: number, other: number): boolean {
  return codes[one] === codes[other] && codes[one] !== UNKNOWN;
}

export function knownDifferent(codes: Int32Array, one: number, other: number): boolean {
  return codes[one] !== codes[other] && codes[one] !== UNKNOWN && codes[other] !== UNKNOWN;
}
