// Moves a model's idea of the average speaker to a new kind of speech. Otherwise all its texts seem to share a style.
import { range } from '@parlance/core';
import type { Model, StoredModel } from '@parlance/models';
import { splitVector, unitLength } from '@parlance/models/internal';
import { centreOf } from '../scorers/two-covariance.js';

/**
 * Only the two-covariance scorer has such an average. The calibration, the lines and the usage of phrases belong to the old kind
 * of speech, so they are left out.
 */
export function recentred(model: Model, vectors: readonly Float32Array[]): StoredModel {
  const stored = {
    ...model.stored,
    calibration: undefined,
    answers: undefined,
    familiar: undefined,
    lines: undefined,
    phrases: undefined,
  };
  const { scorer } = stored;
  if (stored.members) {
    const dimensions = model.members.map(({ dimension }) => dimension);
    const parts = vectors.map((vector) => splitVector(vector, dimensions));
    const members = range(dimensions.length).map((index) =>
      recentred(
        model.members[index],
        parts.map((own) => own[index]),
      ),
    );
    return { ...stored, members };
  }
  if (scorer.kind !== 'two-covariance') return stored;
  const own = vectors.map((vector) => vector.subarray(0, scorer.weights.mean.values.length));
  const values = Float32Array.from(centreOf(scorer.settings.unitLength ? own.map(unitLength) : own));
  return {
    ...stored,
    scorer: { ...scorer, weights: { ...scorer.weights, mean: { shape: [values.length], values } } },
  };
}
