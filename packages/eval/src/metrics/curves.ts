// The points of ROC, DET and Tippett plots.
import { range } from '@parlance/core';
import { probit } from '../distributions.js';
import { type Labels, rank } from './ranking.js';

export interface CurveOptions {
  /** Thins the curve to at most this many points, evenly spaced along it, with both ends kept. */
  maxPoints?: number;
}

/** A point of `rocCurve`. */
export interface RocPoint {
  /** Scores at or above it count as "same speaker". The first point's is Infinity. */
  threshold: number;
  falsePositiveRate: number;
  truePositiveRate: number;
}

/** One point for each distinct score, from (0, 0) to (1, 1). */
export function rocCurve(scores: ArrayLike<number>, same: Labels, options: CurveOptions = {}): RocPoint[] {
  return thin(rocOf(scores, same), (point) => point.falsePositiveRate + point.truePositiveRate, options);
}

/** A point of `detCurve`. */
export interface DetPoint {
  falseAlarmRate: number;
  missRate: number;
  /** The two rates as standard normal deviates, which are the axes of a DET plot. */
  x: number;
  y: number;
}

/** The ROC curve's error rates, without the points at 0 or 1 that a DET plot cannot show. */
export function detCurve(scores: ArrayLike<number>, same: Labels, options: CurveOptions = {}): DetPoint[] {
  const { length, at } = where(rocOf(scores, same), ({ falsePositiveRate, truePositiveRate }) =>
    [falsePositiveRate, truePositiveRate].every((rate) => rate > 0 && rate < 1),
  );
  const pointAt = (index: number): DetPoint => {
    const { falsePositiveRate: falseAlarmRate, truePositiveRate } = at(index);
    const missRate = 1 - truePositiveRate;
    return { falseAlarmRate, missRate, x: probit(falseAlarmRate), y: probit(missRate) };
  };
  return thin({ length, at: pointAt }, ({ x, y }) => x - y, options);
}

/** A point of `tippettCurve`. */
export interface TippettPoint {
  log10Lr: number;
  /** The share of each class whose likelihood ratio is at least this large. */
  same: number;
  different: number;
}

/** Takes natural-log likelihood ratios, and returns points in ascending order. */
export function tippettCurve(
  llrs: ArrayLike<number>,
  same: Labels,
  options: CurveOptions = {},
): TippettPoint[] {
  const { length, at } = where(rocOf(llrs, same), ({ threshold }) => Number.isFinite(threshold));
  const pointAt = (index: number): TippettPoint => {
    const point = at(length - 1 - index);
    return {
      log10Lr: point.threshold / Math.LN10,
      same: point.truePositiveRate,
      different: point.falsePositiveRate,
    };
  };
  const span = length > 0 ? pointAt(length - 1).log10Lr - pointAt(0).log10Lr : 0;
  return thin(
    { length, at: pointAt },
    (point) => point.log10Lr / span - point.same - point.different,
    options,
  );
}

/** Points are made on demand, since a million trials have a million and a plot keeps a few. */
interface Curve<Point> {
  length: number;
  at: (index: number) => Point;
}

function rocOf(scores: ArrayLike<number>, same: Labels): Curve<RocPoint> {
  const { thresholds, positive, negative, positives, negatives } = rank(scores, same);
  // The counts become those at or above each score.
  for (let group = thresholds.length - 2; group >= 0; group--) {
    positive[group] += positive[group + 1];
    negative[group] += negative[group + 1];
  }
  return {
    length: thresholds.length + 1,
    at(index) {
      if (index === 0) return { threshold: Infinity, falsePositiveRate: 0, truePositiveRate: 0 };
      const group = thresholds.length - index;
      return {
        threshold: thresholds[group],
        falsePositiveRate: negative[group] / negatives,
        truePositiveRate: positive[group] / positives,
      };
    },
  };
}

/** Cuts off both ends of a curve, as far as their points fail the test. */
function where<Point>({ length, at }: Curve<Point>, isKept: (point: Point) => boolean): Curve<Point> {
  let [start, end] = [0, length];
  while (start < end && !isKept(at(start))) start++;
  while (start < end && !isKept(at(end - 1))) end--;
  return { length: end - start, at: (index) => at(start + index) };
}

/** `distanceOf` must rise along the curve. */
function thin<Point>(
  { length, at }: Curve<Point>,
  distanceOf: (point: Point) => number,
  { maxPoints = Infinity }: CurveOptions,
): Point[] {
  if (length <= maxPoints) return range(length).map(at);
  const start = distanceOf(at(0));
  const span = distanceOf(at(length - 1)) - start;
  const points = [at(0)];
  for (let index = 1, previous = 0; index < length; index++) {
    const stretch = Math.floor(((distanceOf(at(index)) - start) / span) * (maxPoints - 1));
    if (stretch > previous) points.push(at(index));
    previous = stretch;
  }
  return points;
}
