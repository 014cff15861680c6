// Quantiles and tail probabilities.
import { createRequire } from 'node:module';

interface JStat {
  erfc(x: number): number;
  erfcinv(probability: number): number;
  ibeta(x: number, a: number, b: number): number;
}

/** Loaded on first use: most commands never need it. */
const jStat = (): JStat => createRequire(import.meta.url)('jstat') as JStat;

/** The quantile of sorted values, interpolated as NumPy does by default. */
export function quantile(sorted: ArrayLike<number>, share: number): number {
  const position = share * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  const above = sorted[Math.ceil(position)];
  return below === above ? below : below + (above - below) * (position % 1);
}

/** The standard normal quantile. */
export function probit(probability: number): number {
  return -Math.SQRT2 * jStat().erfcinv(2 * probability);
}

/** P(|Z| ≥ |z|) for a standard normal Z. */
export function normalTails(z: number): number {
  const size = Math.abs(z);
  if (size < 4) return jStat().erfc(size / Math.SQRT2);
  // jStat's erfc is 1 − erf, which has no digits left far out. Laplace's continued fraction keeps them.
  let fraction = size;
  for (let term = 40; term > 0; term--) fraction = size + term / fraction;
  return (Math.sqrt(2 / Math.PI) * Math.exp(-(size ** 2) / 2)) / fraction;
}

/** P(|T| ≥ |t|) for Student's T. */
export function studentTails(t: number, degreesOfFreedom: number): number {
  return jStat().ibeta(degreesOfFreedom / (degreesOfFreedom + t ** 2), degreesOfFreedom / 2, 0.5);
}
