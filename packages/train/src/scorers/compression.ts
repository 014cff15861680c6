// Fits the logistic regression of PAN's compression baseline (L2, C = 1).
import { type TaskOptions, reportProgress } from '@parlance/core';
import type { Trial } from '@parlance/data';
import type { StoredPart } from '@parlance/models';
import { codePointsOf, compressionFeatures } from '@parlance/models/internal';
import { type Example, fitLogistic } from '../algebra/logistic.js';

export async function fitCompressionScorer(
  vectors: ReadonlyMap<string, Float32Array>,
  trials: readonly Trial[],
  settings: Parameters<typeof compressionFeatures>[2],
  options: TaskOptions,
): Promise<StoredPart> {
  const examples: Example[] = [];
  for (const { left, right, same } of trials) {
    await reportProgress(options, { task: 'compressing', done: examples.length, total: trials.length });
    const features = compressionFeatures(
      codePointsOf(vectors.get(left)!),
      codePointsOf(vectors.get(right)!),
      settings,
    );
    examples.push({ features, target: same ? 1 : 0, weight: 1 });
  }
  const { order, features } = settings;
  return {
    kind: 'compression',
    settings: { order, features, ...fitLogistic(examples, 1) },
    weights: {},
    files: {},
  };
}
