/** One number for each item. `Float64Array.from` would first box them all, which tells on a million trials. */
export function columnOf<Item>(
  items: ArrayLike<Item>,
  valueOf: (item: Item, index: number) => number,
): Float64Array {
  const column = new Float64Array(items.length);
  for (let index = 0; index < items.length; index++) column[index] = valueOf(items[index], index);
  return column;
}

export function labelsOf(trials: readonly { same?: boolean }[]): Uint8Array {
  return new Uint8Array(trials.length).map((_, index) => Number(trials[index].same === true));
}
