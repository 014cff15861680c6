// The two-covariance model in closed form (Ioffe 2006; Brümmer and de Villiers 2010). On its axes a speaker's style
// is N(0, diag(between)) and a text adds N(0, noise × I). The noise is 1 for an ordinary text. It is larger for a short
// one, and for one that lies far from the principal axes, as in heavy-tailed PLDA (Brümmer et al. 2018).
// Habits that few speakers share lie off those axes, so the cosine of the two remainders can be added.
import { InputError } from '@parlance/core';
import { z } from 'zod';
import { addRow, dot, project, unitLength } from '../maths.js';
import type { Scorer, StoredPart } from '../parts.js';
import { settingsOf, tensorOf } from '../stored-values.js';
import { type Side, twoCovarianceEffects } from './two-covariance-effects.js';

const share = (what: string): z.ZodDefault<z.ZodNumber> =>
  z.number().min(0).lt(1).default(0).describe(`The share of a text's noise that follows ${what}.`);

export const twoCovarianceShape = {
  unitLength: z.boolean().default(false).describe('Scale each vector to length 1 first.'),
  lengthShare: share('1 / its length. It needs the stylometric encoder'),
  residualShare: share('its squared distance from the principal axes'),
  residualWeight: z
    .number()
    .min(0)
    .default(0)
    .describe('Adds this times the cosine of what the principal axes leave out.'),
  residualExcess: z
    .boolean()
    .optional()
    .describe(
      'In what the axes leave out, ignore what both texts lack: any two of an unseen kind lack the same things.',
    ),
};
const settingsSchema = z
  .object({
    ...twoCovarianceShape,
    meanBrevity: z.number().min(0),
    meanResidual: z.number().min(0),
  })
  .refine(
    ({ lengthShare, residualShare }) => lengthShare + residualShare < 1,
    'the shares add up to 1 or more',
  );

interface Observation {
  point: Float64Array;
  /** 1 / noise. */
  precision: number;
}

interface Evidence extends Observation {
  alone: number;
  /** The direction in which the text leaves the principal axes, where that is scored. */
  remainder?: Float32Array;
}

/** Takes from `vector`, in place, its parts along the orthonormal rows of `directions`. */
export function withoutDirections(vector: Float64Array, directions: Float32Array): Float64Array {
  const { length } = vector;
  for (let row = 0; row * length < directions.length; row++) {
    addRow(vector, directions, row, -dot(vector, directions.subarray(row * length, (row + 1) * length)));
  }
  return vector;
}

/** A dot product in which each place counts once for each vector that is positive there. */
function sharedExcess(left: Float32Array, right: Float32Array): number {
  let total = 0;
  for (let at = 0; at < left.length; at++) {
    // x + |x| is twice the positive part of x, and needs no branch.
    total += (left[at] + Math.abs(left[at])) * right[at] + left[at] * (right[at] + Math.abs(right[at]));
  }
  return total / 2;
}

/** With no `residualWeight`, the exact log-likelihood ratio of one speaker against two. */
export function loadTwoCovarianceScorer(stored: StoredPart, dimension: number): Scorer<Evidence> {
  const settings = settingsOf(stored, settingsSchema);
  const between = tensorOf(stored, 'between', [-1]);
  if (between.some((variance) => variance < 0))
    throw new InputError('a two-covariance variance is negative.');
  const rotation = tensorOf(stored, 'rotation', [-1, between.length]);
  const size = rotation.length / between.length;
  const axes = tensorOf(stored, 'axes', [dimension, size]);
  const mean = tensorOf(stored, 'mean', [dimension]);
  // The directions in which the training domains differ. Two texts of one domain would otherwise seem to share a style.
  const domains = stored.weights.domains ? tensorOf(stored, 'domains', [-1, dimension]) : new Float32Array();

  /** The log-likelihood that one speaker gave both, up to terms that cancel in the ratio. */
  const together = (left: Observation, right: Observation): number => {
    let total = 0;
    for (let axis = 0; axis < between.length; axis++) {
      const pull = left.precision * left.point[axis] + right.precision * right.point[axis];
      const gain = between[axis] * (left.precision + right.precision);
      total += (between[axis] * pull * pull) / (1 + gain) - Math.log1p(gain);
    }
    return total / 2;
  };
  const nothing = { point: new Float64Array(between.length), precision: 0 };
  const excess = (share: number, value: number, usual: number): number =>
    usual && share * (value / usual - 1);
  let byAxis: Float32Array | undefined;
  const remainderOf = (offset: Float64Array, coordinates: Float64Array): Float32Array => {
    byAxis ??= axes.map((_, at) => axes[(at % dimension) * size + Math.floor(at / dimension)]);
    const negated = coordinates.map((value) => -value);
    return unitLength(project(negated, byAxis, dimension, offset));
  };
  const observe = (given: Float32Array): Side => {
    const offset = new Float64Array(settings.unitLength ? unitLength(given) : given);
    for (let axis = 0; axis < dimension; axis++) offset[axis] -= mean[axis];
    const coordinates = project(withoutDirections(offset, domains), axes, size);
    const residual = Math.max(dot(offset, offset) - dot(coordinates, coordinates), 0);
    const noise =
      1 +
      excess(settings.lengthShare, given[dimension - 1], settings.meanBrevity) +
      excess(settings.residualShare, residual, settings.meanResidual);
    return {
      offset,
      point: project(coordinates, rotation, between.length),
      precision: 1 / noise,
      remainder:
        settings.residualWeight > 0
          ? { direction: remainderOf(offset, coordinates), length: Math.sqrt(residual) || 1 }
          : undefined,
    };
  };
  const onAxes = (left: Evidence, right: Evidence): number =>
    together(left, right) - (left.alone + right.alone);
  const likeness = settings.residualExcess ? sharedExcess : dot;
  const offAxes = (left: Evidence, right: Evidence): number =>
    left.remainder && right.remainder
      ? settings.residualWeight * likeness(left.remainder, right.remainder)
      : 0;
  return {
    styleSpaces: [{ weight: 1, between, observe: (evidence) => evidence, offAxes }],
    prepare(vector) {
      const { point, precision, remainder } = observe(vector);
      return {
        point,
        precision,
        alone: together({ point, precision }, nothing),
        remainder: remainder?.direction,
      };
    },
    // The remainder is left out, since it is as long as the vector.
    sketch: ({ point, precision }) =>
      Float32Array.from(
        point,
        (value, axis) => precision * value * Math.sqrt(between[axis] / (1 + 2 * precision * between[axis])),
      ),
    effects: (left, right) =>
      twoCovarianceEffects({ axes, rotation, between, ...settings }, observe(left), observe(right)),
    compare: (left, right) => onAxes(left, right) + offAxes(left, right),
  };
}
