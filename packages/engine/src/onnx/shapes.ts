// Works out shapes while a network is written as ONNX, where some sizes are known only by name.
import type { Size } from '../network/ops.js';

export type Shape = readonly Size[];

/** A size that is known only when the graph runs, and has no name yet. */
export const UNNAMED = '';

export function describeShape(shape: Shape): string {
  return `[${shape.join(', ')}]`;
}

export function axisOf(axis: number, rank: number): number {
  if (axis < -rank || axis >= rank) throw new Error(`There is no axis ${axis} in a tensor of rank ${rank}.`);
  return axis < 0 ? axis + rank : axis;
}

/** Whether two sizes are both numbers, and differ. */
export function clash(one: Size, other: Size): boolean {
  return typeof one === 'number' && typeof other === 'number' && one !== other;
}

export function broadcast(a: Shape, b: Shape): Shape {
  const rank = Math.max(a.length, b.length);
  return Array.from({ length: rank }, (_, axis) => {
    const [one, other] = [a, b].map((shape) => shape[axis - rank + shape.length] ?? 1);
    if (one === 1 || other === 1) return one === 1 ? other : one;
    if (clash(one, other)) throw new Error(`${describeShape(a)} and ${describeShape(b)} do not broadcast.`);
    return typeof other === 'number' ? other : one;
  });
}

/** The size that -1 stands for when `from` is reshaped to `to`. */
export function remainingSize(from: Shape, to: Shape): Size {
  const names = from.filter((size) => typeof size === 'string');
  for (const name of to.filter((size) => typeof size === 'string')) {
    if (!names.includes(name)) return UNNAMED;
    names.splice(names.indexOf(name), 1);
  }
  const product = (shape: Shape): number =>
    shape.reduce<number>((total, size) => (typeof size === 'number' && size >= 0 ? total * size : total), 1);
  const factor = product(from) / product(to);
  if (names.length === 0) return factor;
  return names.length === 1 && factor === 1 ? names[0] : UNNAMED;
}

/** The sum of some sizes. */
export function totalSize(sizes: Shape): Size {
  return sizes.reduce((total, size) =>
    typeof total === 'number' && typeof size === 'number' ? total + size : UNNAMED,
  );
}
