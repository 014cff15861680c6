// Deep Bayes factor scoring (Boenninghoff et al. 2020): a trainable two-covariance layer on z = relu(yR + r).
// A speaker is x ~ N(μ, B⁻¹) and a document z ~ N(x, W⁻¹). The precisions B and W are kept positive definite
// as UUᵀ + εI, with U upper triangular and its diagonal stored as logarithms.
import { type Ops, type Tensor, type Tensors, type TensorData, type Tfjs, toWeights } from '@parlance/engine';
import type { StoredPart } from '@parlance/models';
import { filled, uniform, zeros } from '@parlance/models/plugin';
import { type Loss, type LossContext, pairCrossEntropy } from './loss.js';

const JITTER = 1e-6;

function precisionOf(tf: Tfjs, factor: Tensor): Tensor {
  const [size] = factor.shape;
  const identity = tf.eye(size);
  const above = filled([size, size], (index) => Number(index % size > Math.floor(index / size)));
  const upper = tf.add(
    tf.mul(factor, tf.tensor(above.values, above.shape)),
    tf.mul(tf.exp(factor), identity),
  );
  return tf.add(tf.matMul(upper, upper, false, true), tf.mul(identity, JITTER));
}

/**
 * The exact log-likelihood ratio of every pair of rows of z: [samples, samples]. With z centred on μ,
 * P = (B + 2W)⁻¹ and Q = (B + W)⁻¹, it is z₁ᵀWPWz₂ + ½ Σᵢ zᵢᵀW(P − Q)Wzᵢ + ½(ln|P| − 2 ln|Q| − ln|B|).
 */
export function logLikelihoodRatios(
  ops: Ops,
  z: Tensor,
  mean: Tensor,
  between: Tensor,
  within: Tensor,
): Tensor {
  const { tf } = ops;
  const afterOne = tf.add(between, within);
  const afterTwo = tf.add(afterOne, within);
  const evidence = tf.matMul(tf.sub(z, mean), within); // [samples, size]
  const joint = tf.matMul(evidence, ops.inverse(afterTwo));
  const alone = tf.matMul(evidence, ops.inverse(afterOne));
  const own = tf.mul(tf.sum(tf.mul(tf.sub(joint, alone), evidence), 1, true), 0.5); // [samples, 1]
  const halfLogVolume = tf.mul(tf.add(ops.logDeterminant(afterTwo), ops.logDeterminant(between)), 0.5);
  const constant = tf.sub(ops.logDeterminant(afterOne), halfLogVolume);
  return tf.add(tf.add(tf.matMul(joint, evidence, false, true), tf.add(own, tf.transpose(own))), constant);
}

/** Cross-entropy on σ(log-likelihood ratio). */
export function bayesLoss(
  { size, dropout: rate, trainsEncoder }: { size: number; dropout: number; trainsEncoder: boolean },
  { dimension, random }: LossContext,
): Loss {
  const factor = (diagonal: number): TensorData =>
    filled([size, size], (index) =>
      index % (size + 1) === 0 ? Math.log(diagonal) : 0.02 * random.uniform(),
    );
  return {
    initialWeights: {
      // The paper's ±0.4 is for 60 inputs.
      projection: uniform([dimension, size], 0.4 * Math.sqrt(60 / Math.max(dimension, 60)), random),
      bias: zeros([size]),
      mean: uniform([size], 1e-4, random),
      betweenFactor: factor(0.98),
      withinFactor: factor(1.02),
    },
    value: (pass) => {
      const { ops, weights, dropout, vectors, maskRows } = pass;
      const { tf } = ops;
      const y = dropout.apply(
        trainsEncoder ? vectors : ops.scaleGradient(vectors, 0),
        rate,
        vectors.shape,
        maskRows,
      );
      const z = tf.relu(tf.add(tf.matMul(y, weights.projection), weights.bias));
      const [between, within] = [weights.betweenFactor, weights.withinFactor].map((each) =>
        precisionOf(tf, each),
      );
      return pairCrossEntropy(pass, logLikelihoodRatios(ops, z, weights.mean, between, within));
    },
    // The paper's entropy curves: ln|B⁻¹| and ln|W⁻¹|.
    monitor: (ops, weights) => ({
      'entropy/between': ops.tf.neg(ops.logDeterminant(precisionOf(ops.tf, weights.betweenFactor))),
      'entropy/within': ops.tf.neg(ops.logDeterminant(precisionOf(ops.tf, weights.withinFactor))),
    }),
    asScorer: ({ tf }, weights) => bayesScorerPart(tf, weights),
  };
}

/** The trained layer as a scorer. Call it inside `tf.tidy`. */
export function bayesScorerPart(
  tf: Tfjs,
  { projection, bias, mean, betweenFactor, withinFactor }: Tensors,
): StoredPart {
  const precisions = { between: precisionOf(tf, betweenFactor), within: precisionOf(tf, withinFactor) };
  return {
    kind: 'bayes',
    settings: {},
    weights: toWeights({ projection, bias, mean, ...precisions }),
    files: {},
  };
}
