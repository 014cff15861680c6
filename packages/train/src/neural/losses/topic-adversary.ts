import { glorot, zeros } from '@parlance/models/plugin';
import type { Loss, LossContext } from './loss.js';

/**
 * A linear head learns to name the topic, and the encoder gets its gradient reversed (Ganin and Lempitsky 2015).
 * Samples without a topic are left out.
 */
export function topicAdversaryLoss(_: object, { dimension, topicCount, random }: LossContext): Loss {
  const shape = [dimension, Math.max(topicCount, 2)];
  return {
    initialWeights: { kernel: glorot(shape, random), bias: zeros([shape[1]]) },
    value: ({ ops, weights, vectors, topics }) => {
      const { tf } = ops;
      const logits = ops.dense(ops.scaleGradient(vectors, -1), weights.kernel, weights.bias); // [samples, topics]
      const truth = tf.cast(tf.equal(tf.expandDims(topics, 1), tf.range(0, shape[1], 1, 'int32')), 'float32');
      const surprise = tf.sub(tf.logSumExp(logits, 1, true), logits);
      return tf.div(tf.sum(tf.mul(truth, surprise)), tf.maximum(tf.sum(truth), 1));
    },
  };
}
