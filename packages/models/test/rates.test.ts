import { expect, test } from 'vitest';
import { loadRatesScorer } from '../src/scorers/rates.js';

const scorer = loadRatesScorer({
  kind: 'rates',
  settings: { within: 0.1, between: 0.4 },
  weights: {},
  files: {},
});

test("the score is a ratio of Student's t densities", () => {
  // With s = (1/400 + 1/100) / 4, d = a - b and r = ((a + b) / 2)², SciPy gives this for each pair of roots a and b:
  // t.logpdf(d, 4, scale=sqrt(s + 0.1 r)) - t.logpdf(d, 4, scale=sqrt(s + 0.5 r))
  const [left, right] = [Float32Array.of(0.2, 0.3, 0, 1 / 400), Float32Array.of(0.21, 0, 0, 1 / 100)];
  const expected = [0.590139, -1.267955, 0, 0];
  scorer.effects(left, right).forEach((effect, at) => expect(effect).toBeCloseTo(expected[at], 5));
  expect(scorer.compare(right, left)).toBeCloseTo(expected[0] + expected[1], 5);
});
