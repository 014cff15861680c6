// The two-covariance model in closed form (Ioffe 2006; Brümmer and de Villiers 2010). On its axes a speaker's style
// is N(0, diag(between)) and a text adds N(0, noise × I). The noise is 1 for an ordinary text. It is larger for a short
// one, and for one that lies far from the principal axes, as in heavy-tailed PLDA (Brümmer et al. 2018).
// Habits that few speakers share lie off those axes, so the cosine of the two remainders can be added.
import { InputError } from '@parlance/core';
import { z } from 'zod';
import { dot, project, unitLength } from '../maths.js';
import type { Scorer, StoredPart } from '../parts.js';
import { settingsOf, tensorOf } from '../stored-values.js';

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
};
const settingsSchema = z
  .object({ ...twoCovarianceShape, meanBrevity: z.number().min(0), meanResidual: z.number().min(0) })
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
  const bias = project(mean, axes, size).map((value) => -value);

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
  const remainderOf = (offset: Float64Array, coordinates: Float64Array): Float32Array =>
    unitLength(
      Float32Array.from(
        offset,
        (value, row) => value - dot(axes.subarray(row * size, (row + 1) * size), coordinates),
      ),
    );
  return {
    prepare(given) {
      const vector = settings.unitLength ? unitLength(given) : given;
      const coordinates = project(vector, axes, size, bias);
      const offset = Float64Array.from(vector, (value, axis) => value - mean[axis]);
      const residual = Math.max(dot(offset, offset) - dot(coordinates, coordinates), 0);
      const noise =
        1 +
        excess(settings.lengthShare, given[dimension - 1], settings.meanBrevity) +
        excess(settings.residualShare, residual, settings.meanResidual);
      const observation = { point: project(coordinates, rotation, between.length), precision: 1 / noise };
      const remainder = settings.residualWeight > 0 ? remainderOf(offset, coordinates) : undefined;
      return { ...observation, alone: together(observation, nothing), remainder };
    },
    compare: (left, right) =>
      together(left, right) -
      (left.alone + right.alone) +
      (left.remainder && right.remainder
        ? settings.residualWeight * dot(left.remainder, right.remainder)
        : 0),
  };
}
