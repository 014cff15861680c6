// Fits the two-covariance scorer in closed form: principal axes, then the axes on which both covariances are diagonal.
import { InputError, type TaskOptions, groupBy, mean } from '@parlance/core';
import { type StoredPart, twoCovarianceShape, unitLength } from '@parlance/models';
import { Matrix } from 'ml-matrix';
import { z } from 'zod';
import { flatten, leadingEigenvectors, principalAxes } from '../algebra/principal-axes.js';
import { type SparseRow, sparseRow } from '../algebra/products.js';
import { precisionsOf } from '../counting/feature-weights.js';

/** More axes than a small corpus can support only add noise. */
const DOCUMENTS_AN_AXIS = 4;

export const twoCovarianceSchema = z
  .strictObject({
    kind: z.literal('two-covariance'),
    ...twoCovarianceShape,
    dimensions: z.int().min(1).max(1000).default(100).describe('Principal axes that are kept.'),
    shrinkage: z
      .number()
      .gt(0)
      .max(1)
      .default(0.3)
      .describe('How far the covariance within a speaker is drawn towards a sphere.'),
    maxDocuments: z.int().min(2).default(6000).describe('A larger train split is sampled, by speaker.'),
  })
  .refine(({ lengthShare, residualShare }) => lengthShare + residualShare < 1, {
    path: ['residualShare'],
    error: 'must add up to less than 1 with lengthShare',
  });
type Settings = z.output<typeof twoCovarianceSchema>;

export interface SpeakerVector {
  speaker: string;
  vector: Float32Array;
}

export async function fitTwoCovarianceScorer(
  examples: AsyncIterable<SpeakerVector> | Iterable<SpeakerVector>,
  settings: Settings,
  options: TaskOptions = {},
): Promise<StoredPart> {
  const rows: SparseRow[] = [];
  const speakers: string[] = [];
  const brevities: number[] = [];
  let dimension = 0;
  for await (const { speaker, vector } of examples) {
    dimension = vector.length;
    speakers.push(speaker);
    brevities.push(vector[dimension - 1]);
    rows.push(sparseRow(settings.unitLength ? unitLength(vector) : vector));
  }
  const { lengthShare, residualShare } = settings;
  const precisions = precisionsOf(brevities, lengthShare / (1 - residualShare));
  const size = Math.min(settings.dimensions, Math.ceil(rows.length / DOCUMENTS_AN_AXIS));
  const principal = await principalAxes(rows, precisions, dimension, size, options);
  if (!principal)
    throw new InputError('Every training text has the same vector, so no scorer can be fitted.');
  const { rotation, between } = diagonalise(principal.coordinates, precisions, speakers, settings.shrinkage);
  const tensor = (matrix: Matrix): StoredPart['weights'][string] => ({
    shape: [matrix.rows, matrix.columns],
    values: flatten(matrix),
  });
  return {
    kind: 'two-covariance',
    settings: {
      ...{
        unitLength: settings.unitLength,
        lengthShare,
        residualShare,
        residualWeight: settings.residualWeight,
      },
      meanBrevity: lengthShare > 0 ? mean(brevities) : 0,
      meanResidual: principal.residual,
    },
    weights: {
      mean: { shape: [dimension], values: principal.mean },
      axes: tensor(principal.axes),
      rotation: tensor(rotation),
      between: { shape: [between.length], values: Float32Array.from(between) },
    },
    files: {},
  };
}

/** The axes on which the covariance within a speaker is the identity, and that between speakers is `between`. */
function diagonalise(
  points: Matrix,
  precisions: readonly number[],
  speakers: readonly string[],
  shrinkage: number,
): { rotation: Matrix; between: number[] } {
  const groups = [...groupBy(speakers.keys(), (row) => speakers[row]).values()];
  const freedom = points.rows - groups.length;
  if (freedom === 0) {
    throw new InputError('The two-covariance scorer needs training speakers with two documents or more.');
  }
  const deviations = points.clone();
  for (const own of groups) {
    const weights = Matrix.rowVector(own.map((row) => precisions[row]));
    const centre = weights.mmul(points.subMatrixRow(own)).div(weights.sum());
    for (const row of own) deviations.setRow(row, points.getRowVector(row).sub(centre));
  }
  const scatter = (matrix: Matrix): Matrix =>
    matrix
      .transpose()
      .mulRowVector([...precisions])
      .mmul(matrix);
  const total = scatter(points).div(points.rows - 1);
  const within = scatter(deviations).div(freedom);
  const size = points.columns;
  const sphere = (within.trace() || total.trace()) / size;
  const shrunk = Matrix.mul(within, 1 - shrinkage).add(Matrix.eye(size, size, shrinkage * sphere));

  const noise = leadingEigenvectors(shrunk, size)!;
  const whitening = noise.vectors.divRowVector(noise.values.map(Math.sqrt));
  const onWhitened = (covariance: Matrix): Matrix => whitening.transpose().mmul(covariance).mmul(whitening);
  // If no axis separates the training speakers, the scores follow the plain spread, and calibration says their worth.
  const style =
    leadingEigenvectors(onWhitened(Matrix.sub(total, within).div(mean(precisions))), size) ??
    leadingEigenvectors(onWhitened(total), size)!;
  return { rotation: whitening.mmul(style.vectors), between: style.values };
}
