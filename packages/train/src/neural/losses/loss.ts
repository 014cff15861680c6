// What the trainer needs of a loss.
import type { Random } from '@parlance/core';
import type { Ops, Tensor, Tensors, Tfjs, Weights } from '@parlance/engine';
import type { StoredPart } from '@parlance/models';
import type { z } from 'zod';
import type { Dropout } from '../dropout.js';

/** One batch, as a loss sees it. */
export interface LossPass {
  ops: Ops;
  /** The loss's own weights. */
  weights: Tensors;
  dropout: Dropout;
  /** [samples, dimension] */
  vectors: Tensor;
  /** [samples, samples]: 1 where two different samples share a speaker. */
  same: Tensor;
  /** [samples, samples]: how much each pair counts in a pair loss. They sum to 1. */
  pairWeights: Tensor;
  /** [samples], int32: the index of each sample's topic, or -1. */
  topics: Tensor;
  /** [samples], int32: whose dropout masks each sample takes. */
  maskRows: Tensor;
}

/** A loss, with any weights of its own. */
export interface Loss {
  initialWeights?: Weights;
  /** A scalar. It is traced, so it must not read tensors' values. */
  value(pass: LossPass): Tensor;
  /** Scalars to log with each epoch. */
  monitor?(ops: Ops, weights: Tensors): Tensors;
  /** For a loss that trains a scorer's weights: that scorer, which a recipe names as `bayes`. */
  asScorer?(ops: Ops, weights: Tensors): StoredPart;
}

/** What a loss is made from, besides its settings. */
export interface LossContext {
  dimension: number;
  topicCount: number;
  /** For the initial weights. */
  random: Random;
}

/** Makes a loss from its settings. */
export interface LossPlugin<Settings = Record<string, unknown>> {
  (settings: Settings, context: LossContext): Loss;
  /** Checks the settings, and fills in their defaults. */
  settings?: z.ZodType;
}

/** [samples, samples] */
export function squaredDistances(tf: Tfjs, vectors: Tensor): Tensor {
  const norms = tf.sum(tf.square(vectors), 1, true);
  return tf.sub(tf.add(norms, tf.transpose(norms)), tf.mul(tf.matMul(vectors, vectors, false, true), 2));
}

/** The weighted binary cross-entropy of σ(logits) against "same speaker". */
export function pairCrossEntropy({ ops: { tf }, same, pairWeights }: LossPass, logits: Tensor): Tensor {
  return tf.sum(tf.mul(pairWeights, tf.sub(tf.softplus(logits), tf.mul(same, logits))));
}
