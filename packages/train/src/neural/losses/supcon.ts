import { EXCLUDED } from '@parlance/models/internal';
import type { Loss } from './loss.js';

/**
 * The supervised contrastive loss on cosines (Khosla et al. 2020), as LUAR uses it. It reads the whole batch,
 * not `pairWeights`, and averages over the samples that have a partner.
 */
export function supervisedContrastiveLoss({ temperature }: { temperature: number }): Loss {
  return {
    value: ({ ops: { tf }, vectors, same }) => {
      const unit = tf.mul(vectors, tf.rsqrt(tf.add(tf.sum(tf.square(vectors), 1, true), 1e-12)));
      const logits = tf.div(tf.matMul(unit, unit, false, true), temperature); // [samples, samples]
      const others = tf.add(logits, tf.mul(tf.eye(vectors.shape[0]), EXCLUDED));
      const surprise = tf.sub(tf.logSumExp(others, 1, true), logits);
      const partners = tf.sum(same, 1, true);
      const anchors = tf.maximum(tf.sum(tf.minimum(partners, 1)), 1);
      return tf.div(tf.sum(tf.mul(surprise, tf.div(same, tf.maximum(partners, 1)))), anchors);
    },
  };
}
