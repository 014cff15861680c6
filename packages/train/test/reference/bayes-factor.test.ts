import { createOps, loadEngine, toTensors, toWeights } from '@parlance/engine';
import { loadScorer } from '@parlance/models';
import { describe, expect, test } from 'vitest';
import { TEST_DEVICE } from '../../../../tools/testing/index.js';
import { bayesScorerPart, logLikelihoodRatios } from '../../src/neural/losses/bayes.js';
import { ownedBy } from '../../src/neural/objective.js';
import { largestGap } from '../arrays.js';
import { fixture } from './fixtures.js';

const ops = createOps(await loadEngine({ device: TEST_DEVICE, threads: 1 }));
const { tf } = ops;

async function scoreAllPairs(stored, vectors) {
  const scorer = await loadScorer(stored, vectors[0].length);
  const prepared = vectors.map((vector) => scorer.prepare(Float32Array.from(vector)));
  return prepared.map((left) => prepared.map((right) => scorer.compare(left, right)));
}

describe("the log-likelihood ratio is that of SciPy's joint Gaussian densities", () => {
  const { ratios, ...given } = fixture('bayes-factor');
  const [samples, mean, between, within] = ['samples', 'mean', 'between', 'within'].map((name) =>
    tf.tensor(given[name]),
  );

  test('in the training layer', () => {
    const actual = logLikelihoodRatios(ops, samples, mean, between, within).dataSync();
    expect(largestGap(actual, ratios.flat())).toBeLessThan(1e-4);
  });

  test("in the model's scorer", async () => {
    const weights = toWeights({
      projection: tf.eye(mean.size),
      bias: tf.zerosLike(mean),
      mean,
      between,
      within,
    });
    const actual = await scoreAllPairs({ kind: 'bayes', settings: {}, weights, files: {} }, given.samples);
    expect(largestGap(actual.flat(), ratios.flat())).toBeLessThan(1e-5);
  });
});

test("a trained layer, stored as a scorer, gives PyTorch's cross-entropy", async () => {
  const { weights, vectors, documents, losses } = fixture('adhominem');
  const stored = bayesScorerPart(tf, toTensors(tf, ownedBy('bayes', weights)));
  const scores = await scoreAllPairs(stored, tf.tensor(vectors.values, vectors.shape).arraySync());
  const surprises = [0, 2, 4, 6].map((left) => {
    const sign = documents[left].speaker === documents[left + 1].speaker ? 1 : -1;
    return Math.log1p(Math.exp(-sign * scores[left][left + 1]));
  });
  expect(surprises.reduce((a, b) => a + b) / 4).toBeCloseTo(losses.bayes.value, 5);
});
