// The head of Aggazzotti, Andrews and Smith (2024): one hidden layer on two concatenated vectors.
// It is not symmetric: swapping the sides changes the score.
import { project } from '../maths.js';
import type { Scorer, StoredPart } from '../parts.js';
import { tensorOf } from '../stored-values.js';

/** What a vector adds to the hidden layer from either side. */
interface HiddenInputs {
  asLeft: Float64Array;
  asRight: Float64Array;
}

/** The score is the logit of the paper's probability, which ranks alike and does not saturate. */
export function loadMlpScorer(stored: StoredPart, dimension: number): Scorer<HiddenInputs> {
  const hiddenBias = tensorOf(stored, 'hiddenBias', [-1]);
  const units = hiddenBias.length;
  const hidden = tensorOf(stored, 'hidden', [2 * dimension, units]);
  const output = tensorOf(stored, 'output', [units]);
  const [outputBias] = tensorOf(stored, 'outputBias', [1]);
  return {
    prepare: (vector) => ({
      asLeft: project(vector, hidden, units, hiddenBias),
      asRight: project(vector, hidden.subarray(dimension * units), units),
    }),
    compare(left, right) {
      let logit = outputBias;
      for (let unit = 0; unit < units; unit++) {
        logit += output[unit] * Math.max(left.asLeft[unit] + right.asRight[unit], 0);
      }
      return logit;
    },
  };
}
