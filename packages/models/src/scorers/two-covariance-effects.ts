// Divides a two-covariance score among the places of the two vectors.
//
// With each text's noise held fixed, the score is a constant, plus a quadratic form in what the two texts share, less
// one in their difference. Each of the three is divided by itself, so a feature that the texts have equally often can
// never count against one speaker.
import { sum } from '@parlance/core';
import { addRow, dot, project } from '../maths.js';

export interface Side {
  /** The vector less the mean. */
  offset: Float64Array;
  /** Its place on the axes that make both covariances diagonal. */
  point: Float64Array;
  precision: number;
  /** The unit direction and the length of what the principal axes leave out, where that is scored. */
  remainder?: { direction: Float32Array; length: number };
}

export interface Geometry {
  /** [dimension, size] and [size, between.length]. */
  axes: Float32Array;
  rotation: Float32Array;
  between: Float32Array;
  residualWeight: number;
  residualExcess?: boolean;
}

export function twoCovarianceEffects(geometry: Geometry, left: Side, right: Side): Float64Array {
  const { axes, rotation, between, residualWeight, residualExcess } = geometry;
  const size = rotation.length / between.length;
  const dimension = left.offset.length;
  const [p, q] = [left.precision, right.precision];
  const perAxis = (of: (variance: number, axis: number) => number): Float64Array =>
    Float64Array.from(between, of);
  // The score's quadratic part on one axis is own[0]·x² + own[1]·y² + 2·cross·x·y.
  const joint = perAxis((variance) => variance / (1 + variance * (p + q)) / 2);
  const own = [p, q].map((precision) =>
    perAxis((variance, axis) => precision ** 2 * (joint[axis] - variance / (1 + variance * precision) / 2)),
  );
  const cross = joint.map((value) => p * q * value);
  const constant = perAxis(
    (variance) => (Math.log1p(variance * p) + Math.log1p(variance * q) - Math.log1p(variance * (p + q))) / 2,
  );
  const towardsLeft = perAxis((_, axis) => own[0][axis] * left.point[axis] + cross[axis] * right.point[axis]);
  const towardsRight = perAxis(
    (_, axis) => own[1][axis] * right.point[axis] + cross[axis] * left.point[axis],
  );
  const apart = perAxis(
    (_, axis) =>
      ((2 * cross[axis] - own[0][axis] - own[1][axis]) * (left.point[axis] - right.point[axis])) / 4,
  );

  const [shared, differing] = [new Float64Array(dimension), new Float64Array(dimension)];
  // [dimension, between.length]: how much each place moves a text along each axis.
  const loadings = Array.from({ length: dimension }, (_, place) =>
    project(axes.subarray(place * size, (place + 1) * size), rotation, between.length),
  );
  const reach = new Float64Array(between.length);
  const squares = loadings.map((row) => Float32Array.from(row, (value) => value * value));
  for (const row of squares) addRow(reach, row, 0, 1);
  const constantPerSquare = constant.map((value, axis) => value / (reach[axis] || 1));

  for (let place = 0; place < dimension; place++) {
    const [x, y, row] = [left.offset[place], right.offset[place], loadings[place]];
    differing[place] = (x - y) * dot(row, apart);
    shared[place] = x * dot(row, towardsLeft) + y * dot(row, towardsRight) + differing[place];
    if (!left.remainder || !right.remainder) continue;
    const [u, v] = [left.remainder.direction[place], right.remainder.direction[place]];
    const [xs, ys] = residualExcess ? [u, v] : [x / left.remainder.length, y / right.remainder.length];
    const weight = residualWeight * (residualExcess ? Number(u > 0) + Number(v > 0) : 1);
    shared[place] += (weight * (xs + ys) * (u + v)) / 4;
    differing[place] += (weight * (xs - ys) * (u - v)) / 4;
  }
  const [forSame, against] = [shared, differing].map(withoutNegatives);
  return forSame.map((value, place) => value - against[place] + dot(squares[place], constantPerSquare));
}

/** The same total from parts of one sign. Parts of the other sign come only from features' correlations. */
function withoutNegatives(parts: Float64Array): Float64Array {
  const total = sum(parts);
  const kept = parts.map((part) => (part * total > 0 ? part : 0));
  const scale = total / (sum(kept) || 1);
  return kept.map((part) => part * scale);
}
