// Which features drove a score: each is silenced in turn on both sides, and the pair is scored again.
import type { Features, Scorer } from '../parts.js';

export interface Contribution {
  /** The kind of feature, such as `words` or `pairs`. */
  view: string;
  feature: string;
  leftCount: number;
  rightCount: number;
  /**
   * How much lower the score would be without this feature: positive speaks for one speaker. In units of the
   * log-likelihood ratio if the model is calibrated. Features interact, so these need not add up to the score.
   */
  contribution: number;
}

export function contributionsOf(
  scorer: Scorer,
  vectors: readonly [Float32Array, Float32Array],
  [left, right]: readonly [Features, Features],
): Contribution[] {
  const score = (one: Float32Array, other: Float32Array): number =>
    scorer.compare(scorer.prepare(one), scorer.prepare(other));
  const whole = score(...vectors);
  return [...new Set([...left.counts.keys(), ...right.counts.keys()])].map((key) => ({
    view: key.slice(0, key.indexOf(':')),
    feature: key.slice(key.indexOf(':') + 1),
    leftCount: left.counts.get(key) ?? 0,
    rightCount: right.counts.get(key) ?? 0,
    contribution: whole - score(left.vectorWithout(key), right.vectorWithout(key)),
  }));
}

/** Scales contributions, adds up those to the same feature, and puts the largest first. */
export function mergeContributions(
  groups: readonly { weight: number; contributions: readonly Contribution[] }[],
): Contribution[] {
  const merged = new Map<string, Contribution>();
  for (const { weight, contributions } of groups) {
    for (const item of contributions) {
      const key = `${item.view}:${item.feature}`;
      merged.set(key, {
        ...item,
        contribution: weight * item.contribution + (merged.get(key)?.contribution ?? 0),
      });
    }
  }
  return [...merged.values()].sort((one, other) => Math.abs(other.contribution) - Math.abs(one.contribution));
}
