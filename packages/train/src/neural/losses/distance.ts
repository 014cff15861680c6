// The two losses on D, a pair's squared distance (Boenninghoff et al. 2020, after Hu, Lu and Tan 2014).
import { filled } from '@parlance/models/plugin';
import { type Loss, pairCrossEntropy, squaredDistances } from './loss.js';

/** max(D − sameMargin, 0)² for one speaker, and max(differentMargin − D, 0)² for two. */
export function contrastiveLoss({
  sameMargin,
  differentMargin,
}: {
  sameMargin: number;
  differentMargin: number;
}): Loss {
  return {
    value: ({ ops: { tf }, vectors, same, pairWeights }) => {
      const distances = squaredDistances(tf, vectors);
      const tooFar = tf.mul(same, tf.relu(tf.sub(distances, sameMargin)));
      const tooNear = tf.mul(tf.sub(1, same), tf.relu(tf.sub(differentMargin, distances)));
      return tf.sum(tf.mul(pairWeights, tf.square(tf.add(tooFar, tooNear))));
    },
  };
}

/** Cross-entropy on σ(b − aD), with a and b trained. It starts undecided at D = 2, between the margins. */
export function crossEntropyLoss(): Loss {
  return {
    initialWeights: { slope: filled([], () => 1), offset: filled([], () => 2) },
    value: (pass) => {
      const {
        ops: { tf },
        weights,
        vectors,
      } = pass;
      return pairCrossEntropy(
        pass,
        tf.sub(weights.offset, tf.mul(weights.slope, squaredDistances(tf, vectors))),
      );
    },
  };
}
