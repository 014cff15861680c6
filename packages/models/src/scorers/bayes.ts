// The trained two-covariance layer of Boenninghoff, Rupp, Nickel and Kolossa (2020).
// z = relu(y·projection + bias) is a speaker's style, N(mean, B⁻¹), plus noise, N(0, W⁻¹).
import { InputError } from '@parlance/core';
import { dot, project } from '../maths.js';
import type { Scorer, StoredPart } from '../parts.js';
import { tensorOf } from '../stored-values.js';

/** With u = W(z − mean), the score is u₁ᵀPu₂ + ½u₁ᵀ(P − Q)u₁ + ½u₂ᵀ(P − Q)u₂ + constant. */
interface Evidence {
  /** Lᵀu, where LLᵀ = P. */
  shared: Float64Array;
  own: number;
}

/** The exact log-likelihood ratio of one speaker against two. */
export async function loadBayesScorer(stored: StoredPart, dimension: number): Promise<Scorer<Evidence>> {
  const { CholeskyDecomposition, Matrix, solve } = await import('ml-matrix');
  const bias = tensorOf(stored, 'bias', [-1]);
  const size = bias.length;
  const projection = tensorOf(stored, 'projection', [dimension, size]);
  const mean = tensorOf(stored, 'mean', [size]);
  const [between, within] = ['between', 'within'].map((name) => {
    const matrix = Matrix.from1DArray(size, size, tensorOf(stored, name, [size, size]));
    return Matrix.add(matrix, matrix.transpose()).div(2);
  });
  // Factors of B, of Q⁻¹ = B + W and of P⁻¹ = B + 2W.
  const [prior, single, pair] = [0, 1, 2].map((texts) => {
    const cholesky = new CholeskyDecomposition(Matrix.mul(within, texts).add(between));
    if (!cholesky.isPositiveDefinite())
      throw new InputError('the bayes precisions are not positive definite.');
    const lower = cholesky.lowerTriangularMatrix;
    return {
      halfLogDeterminant: lower.diag().reduce((total, value) => total + Math.log(value), 0),
      whitening: solve(lower, within)
        .to2DArray()
        .map((row) => Float64Array.from(row)),
    };
  });
  const constant = 2 * single.halfLogDeterminant - pair.halfLogDeterminant - prior.halfLogDeterminant;
  return {
    prepare(vector) {
      const offset = project(vector, projection, size, bias).map(
        (value, axis) => Math.max(value, 0) - mean[axis],
      );
      const [shared, alone] = [pair, single].map(({ whitening }) =>
        Float64Array.from(whitening, (row) => dot(row, offset)),
      );
      return { shared, own: (dot(shared, shared) - dot(alone, alone)) / 2 };
    },
    compare: (left, right) => dot(left.shared, right.shared) + (left.own + right.own) + constant,
    sketch: ({ shared }) => Float32Array.from(shared),
  };
}
