// Small helpers that Node 20 lacks.

/** 0, 1, … up to `length` - 1. */
export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** Like `Map.groupBy`, except that items whose key is undefined are left out. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key | undefined): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Cuts `items` into lists of `size`. The last may be shorter. */
export function chunks<T>(items: readonly T[], size: number): T[][] {
  return range(Math.ceil(items.length / size)).map((index) => items.slice(index * size, (index + 1) * size));
}
