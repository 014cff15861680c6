// The two-covariance model in closed form (Ioffe 2006; Brümmer and de Villiers 2010). On its axes a speaker's style
// is N(0, diag(between)) and a text adds N(0, noise × I), where the noise is 1 for a text of ordinary length.
import { InputError, mean } from '@parlance/core';
import { z } from 'zod';
import { dot, project, unitLength } from '../maths.js';
import type { Scorer, StoredPart } from '../parts.js';
import { settingsOf, tensorOf } from '../stored-values.js';

export const twoCovarianceShape = {
  similarity: z
    .enum(['likelihood', 'cosine'])
    .default('likelihood')
    .describe("The model's log-likelihood ratio, or the cosine on its axes, each weighted by its worth."),
  unitLength: z.boolean().default(false).describe('Scale each vector to length 1 first.'),
  lengthShare: z
    .number()
    .min(0)
    .lt(1)
    .default(0)
    .describe("The share of a text's noise that falls with its length. It needs the stylometric encoder."),
  cohortTop: z
    .int()
    .min(0)
    .default(0)
    .describe("Standardise a score by each side's this many best scores against training texts. 0 does not."),
};
const settingsSchema = z.object({ ...twoCovarianceShape, typicalBrevity: z.number().min(0) });

interface Evidence {
  point: Float64Array;
  /** 1 / noise. */
  precision: number;
  /** The log-likelihood of this text alone, up to terms that cancel. */
  alone: number;
}

interface Standardised extends Evidence {
  centre: number;
  spread: number;
}

export function loadTwoCovarianceScorer(stored: StoredPart, dimension: number): Scorer<Standardised> {
  const settings = settingsOf(stored, settingsSchema);
  const between = tensorOf(stored, 'between', [-1]);
  if (between.some((variance) => variance < 0))
    throw new InputError('a two-covariance variance is negative.');
  const size = between.length;
  const projection = tensorOf(stored, 'projection', [dimension, size]);
  const bias = tensorOf(stored, 'bias', [size]);
  const { lengthShare, typicalBrevity, cohortTop } = settings;
  const { evidenceOf, compare } = (settings.similarity === 'cosine' ? weightedCosine : likelihoodRatio)(
    between,
  );
  const cohortPoints = cohortTop > 0 ? tensorOf(stored, 'cohort', [-1, size]) : [];
  const cohort = Array.from({ length: cohortPoints.length / size }, (_, row) =>
    evidenceOf(Float64Array.from(cohortPoints.slice(row * size, (row + 1) * size)), 1),
  );
  return {
    prepare(vector) {
      const noise = lengthShare && (lengthShare * vector[dimension - 1]) / typicalBrevity;
      const point = project(settings.unitLength ? unitLength(vector) : vector, projection, size, bias);
      const evidence = evidenceOf(point, 1 / (1 - lengthShare + noise));
      if (cohort.length === 0) return { ...evidence, centre: 0, spread: 1 };
      const best = Float64Array.from(cohort, (other) => compare(evidence, other))
        .sort()
        .slice(-cohortTop);
      const centre = mean(best);
      return {
        ...evidence,
        centre,
        spread: Math.sqrt(mean(best.map((score) => (score - centre) ** 2))) || 1,
      };
    },
    compare(left, right) {
      const score = compare(left, right);
      return ((score - left.centre) / left.spread + (score - right.centre) / right.spread) / 2;
    },
  };
}

interface Similarity {
  evidenceOf(point: Float64Array, precision: number): Evidence;
  compare(left: Evidence, right: Evidence): number;
}

function likelihoodRatio(between: Float32Array): Similarity {
  const none = { point: new Float64Array(between.length), precision: 0 };
  const together = (left: Omit<Evidence, 'alone'>, right: Omit<Evidence, 'alone'>): number => {
    const precision = left.precision + right.precision;
    let total = 0;
    for (let axis = 0; axis < between.length; axis++) {
      const pull = left.precision * left.point[axis] + right.precision * right.point[axis];
      const gain = between[axis] * precision;
      total += (between[axis] * pull * pull) / (1 + gain) - Math.log1p(gain);
    }
    return total / 2;
  };
  return {
    evidenceOf: (point, precision) => ({ point, precision, alone: together({ point, precision }, none) }),
    compare: (left, right) => together(left, right) - (left.alone + right.alone),
  };
}

/** An axis is weighted as the likelihood ratio weighs the product of the two texts on it. */
function weightedCosine(between: Float32Array): Similarity {
  const weights = between.map((variance) => Math.sqrt(variance / (1 + 2 * variance)));
  return {
    evidenceOf: (point) => ({
      point: Float64Array.from(unitLength(point.map((value, axis) => value * weights[axis]))),
      precision: 1,
      alone: 0,
    }),
    compare: (left, right) => dot(left.point, right.point),
  };
}
