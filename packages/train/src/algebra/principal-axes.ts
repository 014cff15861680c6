// The leading principal axes of many long vectors, by randomised subspace iteration (Halko, Martinsson and Tropp 2011).
import { Random, type TaskOptions, reportProgress, sum } from '@parlance/core';
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { type SparseRow, openMultiplier, sparseRow, transposed } from './products.js';

const SPARE_AXES = 28;
const ITERATIONS = 5;
/** An axis with less than this share of the largest variance is rounding noise. */
const LEAST_VARIANCE = 1e-6;
const LEAST_RESIDUAL = 1e-3;

export interface PrincipalAxes {
  mean: Float32Array;
  /** [dimension, count], orthonormal columns, by falling variance. */
  axes: Matrix;
  /** [rows, count]: the centred rows on those axes. */
  coordinates: Matrix;
  /** The mean squared distance of a row from the axes. 0 if they span the rows. */
  residual: number;
}

/** Each row counts by its weight. Gives fewer than `count` axes if the rows span fewer, and none if they are all equal. */
export async function principalAxes(
  rows: readonly SparseRow[],
  weights: readonly number[],
  dimension: number,
  count: number,
  options: TaskOptions = {},
): Promise<PrincipalAxes | undefined> {
  const times = await openMultiplier();
  const sums = new Float64Array(dimension);
  rows.forEach(({ indices, values }, row) =>
    indices.forEach((index, entry) => (sums[index] += weights[row] * values[entry])),
  );
  const mass = sum(weights);
  const mean = Float32Array.from(sums, (total) => total / mass);
  const roots = weights.map(Math.sqrt);
  const columns = transposed(rows, dimension);

  const product = (left: readonly SparseRow[], right: Matrix): Matrix =>
    Matrix.from1DArray(left.length, right.columns, times(left, flatten(right), right.columns));
  // The rows stay sparse: their product is centred instead. Its weighted columns then sum to zero, so the
  // transposed product needs no centring.
  const project = (axes: Matrix): Matrix =>
    product(rows, axes).subRowVector(product([sparseRow(mean)], axes));
  const gram = (tall: Matrix): Matrix => product(rowsOf(tall.transpose()), tall);
  const orthonormal = (tall: Matrix): Matrix | undefined => {
    const eigen = leadingEigenvectors(gram(tall), tall.columns);
    return eigen && product(rowsOf(tall), eigen.vectors.divRowVector(eigen.values.map(Math.sqrt)));
  };

  const random = new Random(0, 'principal axes');
  const width = Math.min(count + SPARE_AXES, dimension, rows.length);
  let axes: Matrix | undefined = Matrix.from1DArray(
    dimension,
    width,
    Float32Array.from({ length: dimension * width }, () => random.normal()),
  );
  for (let done = 0; done < ITERATIONS && axes; done++) {
    await reportProgress(options, { task: 'finding axes', done, total: ITERATIONS });
    const basis = orthonormal(project(axes).mulColumnVector(roots));
    axes = basis && orthonormal(product(columns, basis.mulColumnVector(roots)));
  }
  const eigen = axes && leadingEigenvectors(gram(project(axes).mulColumnVector(roots)), count);
  if (!axes || !eigen) return undefined;
  const rotated = product(rowsOf(axes), eigen.vectors);
  const coordinates = project(rotated);
  const spread =
    sum(
      rows.map(({ indices, values }) =>
        values.reduce((total, value, entry) => total + value * (value - 2 * mean[indices[entry]]), 0),
      ),
    ) /
      rows.length +
    sum(Array.from(mean, (value) => value * value));
  const residual = spread - coordinates.norm() ** 2 / rows.length;
  return { mean, axes: rotated, coordinates, residual: residual > LEAST_RESIDUAL * spread ? residual : 0 };
}

/** Of a symmetric matrix, largest first, without those that are rounding noise. */
export function leadingEigenvectors(
  symmetric: Matrix,
  count: number,
): { values: number[]; vectors: Matrix } | undefined {
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(symmetric, {
    assumeSymmetric: true,
  });
  const floor = Math.max(LEAST_VARIANCE * Math.max(...realEigenvalues), 0);
  const kept = [...realEigenvalues.keys()]
    .filter((index) => realEigenvalues[index] > floor)
    .sort((one, other) => realEigenvalues[other] - realEigenvalues[one])
    .slice(0, count);
  if (kept.length === 0) return undefined;
  return {
    values: kept.map((index) => realEigenvalues[index]),
    vectors: eigenvectorMatrix.subMatrixColumn(kept),
  };
}

export function flatten(matrix: Matrix): Float32Array {
  const values = new Float32Array(matrix.size);
  for (let row = 0; row < matrix.rows; row++) values.set(matrix.getRow(row), row * matrix.columns);
  return values;
}

function rowsOf(matrix: Matrix): SparseRow[] {
  return Array.from({ length: matrix.rows }, (_, row) => sparseRow(matrix.getRow(row)));
}
