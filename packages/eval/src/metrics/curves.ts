// The points of ROC, DET and Tippett plots.
import { probit } from '../statistics/distributions.js';
import { type Labels, rank } from './ranking.js';

export interface CurveOptions {
  /** Thins the curve to at most this many points, evenly spaced along it, with both ends kept. */
  maxPoints?: number;
}

export interface RocPoint {
  /** Scores at or above it count as "same speaker". The first point's is Infinity. */
  threshold: number;
  falsePositiveRate: number;
  truePositiveRate: number;
}

/** One point for each distinct score, from (0, 0) to (1, 1). */
export function rocCurve(scores: ArrayLike<number>, same: Labels, options: CurveOptions = {}): RocPoint[] {
  const { thresholds, positive, negative, positives, negatives } = rank(scores, same);
  const points = [{ threshold: Infinity, falsePositiveRate: 0, truePositiveRate: 0 }];
  let hits = 0;
  let falseAlarms = 0;
  for (let group = thresholds.length - 1; group >= 0; group--) {
    hits += positive[group];
    falseAlarms += negative[group];
    points.push({
      threshold: thresholds[group],
      falsePositiveRate: falseAlarms / negatives,
      truePositiveRate: hits / positives,
    });
  }
  return thin(points, (point) => point.falsePositiveRate + point.truePositiveRate, options);
}

export interface DetPoint {
  falseAlarmRate: number;
  missRate: number;
  /** The two rates as standard normal deviates, which are the axes of a DET plot. */
  x: number;
  y: number;
}

/** The ROC curve's error rates, without the points at 0 or 1 that a DET plot cannot show. */
export function detCurve(scores: ArrayLike<number>, same: Labels, options: CurveOptions = {}): DetPoint[] {
  const points = rocCurve(scores, same)
    .map((point) => ({ falseAlarmRate: point.falsePositiveRate, missRate: 1 - point.truePositiveRate }))
    .filter((rates) => Object.values(rates).every((rate) => rate > 0 && rate < 1))
    .map((rates) => ({ ...rates, x: probit(rates.falseAlarmRate), y: probit(rates.missRate) }));
  return thin(points, ({ x, y }) => x - y, options);
}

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
  const points = rocCurve(llrs, same)
    .filter(({ threshold }) => Number.isFinite(threshold))
    .map((point) => ({
      log10Lr: point.threshold / Math.LN10,
      same: point.truePositiveRate,
      different: point.falsePositiveRate,
    }))
    .reverse();
  const span = (points.at(-1)?.log10Lr ?? 0) - (points.at(0)?.log10Lr ?? 0);
  return thin(points, (point) => point.log10Lr / span - point.same - point.different, options);
}

/** `distanceOf` must rise along the curve. */
function thin<Point>(points: Point[], distanceOf: (point: Point) => number, options: CurveOptions): Point[] {
  const { maxPoints = Infinity } = options;
  if (points.length <= maxPoints) return points;
  const start = distanceOf(points[0]);
  const length = distanceOf(points[points.length - 1]) - start;
  const stretchOf = (point: Point): number =>
    Math.floor(((distanceOf(point) - start) / length) * (maxPoints - 1));
  return points.filter((point, index) => index === 0 || stretchOf(point) > stretchOf(points[index - 1]));
}
