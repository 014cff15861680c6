// Fits the two-covariance scorer in closed form: principal axes, then the axes on which both covariances are diagonal.
import { InputError, type TaskOptions, groupBy, mean } from '@parlance/core';
import type { StoredPart } from '@parlance/models';
import { twoCovarianceShape, unitLength, withoutDirections } from '@parlance/models/internal';
import { Matrix } from 'ml-matrix';
import { z } from 'zod';
import { flatten, leadingEigenvectors, principalAxes } from '../algebra/principal-axes.js';
import { sparseRow } from '../algebra/products.js';
import { precisionsOf } from '../counting/feature-weights.js';

/** More axes than a small corpus can support only add noise. */
const DOCUMENTS_AN_AXIS = 4;
const SPEAKERS_A_DOMAIN = 3;
const MOST_PRECISION = 10;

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
    betweenShrinkage: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe(
        'How far the covariance between speakers is drawn towards its diagonal on the principal axes.',
      ),
    robust: z
      .boolean()
      .optional()
      .describe(
        'In fitting, weigh each text by 1 / its squared distance from the mean, and not by its length.',
      ),
    maxDocuments: z.int().min(2).default(6000).describe('A larger train split is sampled, by speaker.'),
  })
  .refine(({ lengthShare, residualShare }) => lengthShare + residualShare < 1, {
    path: ['residualShare'],
    error: 'must add up to less than 1 with lengthShare',
  });
type Settings = z.output<typeof twoCovarianceSchema>;

export interface SpeakerVector {
  speaker: string;
  domain?: string;
  vector: Float32Array;
}

export async function fitTwoCovarianceScorer(
  examples: AsyncIterable<SpeakerVector> | Iterable<SpeakerVector>,
  settings: Settings,
  options: TaskOptions = {},
): Promise<StoredPart> {
  const { lengthShare, residualShare } = settings;
  const given: SpeakerVector[] = [];
  const brevities: number[] = [];
  for await (const example of examples) {
    brevities.push(example.vector.at(-1)!);
    given.push(settings.unitLength ? { ...example, vector: unitLength(example.vector) } : example);
  }
  const dimension = given[0].vector.length;
  const speakers = given.map(({ speaker }) => speaker);
  const domains = domainDirections(given);
  const vectors = given.map(({ vector }) =>
    domains.length > 0 ? new Float32Array(withoutDirections(new Float64Array(vector), domains)) : vector,
  );
  const precisions = settings.robust
    ? inverseDistances(vectors)
    : precisionsOf(brevities, lengthShare / (1 - residualShare));
  const rows = vectors.map(sparseRow);
  const size = Math.min(settings.dimensions, Math.ceil(rows.length / DOCUMENTS_AN_AXIS));
  const principal = await principalAxes(rows, precisions, dimension, size, options);
  if (!principal)
    throw new InputError('Every training text has the same vector, so no scorer can be fitted.');
  const { rotation, between } = diagonalise(principal.coordinates, precisions, speakers, settings);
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
        residualExcess: settings.residualExcess,
      },
      meanBrevity: lengthShare > 0 ? mean(brevities) : 0,
      meanResidual: principal.residual,
    },
    weights: {
      mean: { shape: [dimension], values: principal.mean },
      axes: tensor(principal.axes),
      rotation: tensor(rotation),
      between: { shape: [between.length], values: Float32Array.from(between) },
      ...(domains.length > 0 && {
        domains: { shape: [domains.length / dimension, dimension], values: domains },
      }),
    },
    files: {},
  };
}

export function centreOf(vectors: readonly Float32Array[]): Float64Array {
  const centre = new Float64Array(vectors[0].length);
  for (const vector of vectors)
    for (let at = 0; at < centre.length; at++) centre[at] += vector[at] / vectors.length;
  return centre;
}

/** Orthonormal rows that span the differences between the domains' centres. */
function domainDirections(examples: readonly SpeakerVector[]): Float32Array {
  // The centre of a very few speakers says more about them than about their domain.
  const [first, ...others] = [...groupBy(examples, ({ domain }) => domain ?? '').values()]
    .filter((own) => new Set(own.map(({ speaker }) => speaker)).size >= SPEAKERS_A_DOMAIN)
    .map((own) => centreOf(own.map(({ vector }) => vector)));
  let directions = new Float32Array();
  for (const centre of others.slice(0, (first?.length ?? 0) >> 2)) {
    const apart = withoutDirections(
      centre.map((value, at) => value - first[at]),
      directions,
    );
    directions = Float32Array.from([...directions, ...unitLength(apart)]);
  }
  return directions;
}

/** The mean squared distance from the centre, over each vector's own. */
function inverseDistances(vectors: readonly Float32Array[]): number[] {
  const centre = centreOf(vectors);
  const distances = vectors.map((vector) => {
    let total = 0;
    for (let at = 0; at < centre.length; at++) total += (vector[at] - centre[at]) ** 2;
    return total;
  });
  const usual = mean(distances);
  return distances.map((distance) => (usual > 0 ? Math.min(usual / distance, MOST_PRECISION) : 1));
}

/** The axes on which the covariance within a speaker is the identity, and that between speakers is `between`. */
function diagonalise(
  points: Matrix,
  precisions: readonly number[],
  speakers: readonly string[],
  { shrinkage, betweenShrinkage = 0 }: Settings,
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
  const spread = Matrix.sub(total, within).div(mean(precisions));
  const between = Matrix.diag(spread.diag())
    .mul(betweenShrinkage)
    .add(spread.mul(1 - betweenShrinkage));
  // If no axis separates the training speakers, the scores follow the plain spread, and calibration says their worth.
  const style =
    leadingEigenvectors(onWhitened(between), size) ?? leadingEigenvectors(onWhitened(total), size)!;
  return { rotation: whitening.mmul(style.vectors), between: style.values };
}
