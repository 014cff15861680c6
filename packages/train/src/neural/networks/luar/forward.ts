// LUAR's forward pass (Rivera-Soto et al. 2021): utterances → episode attention → maximum → linear head.
// The attention has one head and no weights, so the order of an episode's utterances does not matter.
import type { Tensor } from '@parlance/engine';
import { JOINED_MAX_SCALE, type TransformerSettings } from '@parlance/models';
import type { ForwardPass } from '../../network.js';
import { exclusion } from '../masks.js';
import { encodeUtterances } from './backbone.js';

export function luarForward(pass: ForwardPass, settings: TransformerSettings): Tensor {
  const { ops, weights, inputs } = pass;
  const { tf } = ops;
  const { episodes, episodeMask: mask } = inputs; // [documents, utterances]
  const vectors = tf.gather(encodeUtterances(pass, settings.config), episodes); // [documents, utterances, hidden]
  const excluded = exclusion(tf, mask);

  const attended = (): Tensor => {
    if (!settings.episodeAttention) return vectors;
    const scores = tf.mul(tf.matMul(vectors, vectors, false, true), settings.config.hidden ** -0.5);
    return tf.matMul(tf.softmax(tf.add(scores, tf.expandDims(excluded, 1))), vectors);
  };
  const average = (x: Tensor, shares: Tensor): Tensor =>
    tf.div(tf.sum(tf.mul(x, tf.expandDims(shares, 2)), 1), tf.sum(shares, 1, true));
  const max = (): Tensor => tf.max(tf.add(attended(), tf.expandDims(excluded, 2)), 1);
  const weighted = (): Tensor =>
    average(vectors, tf.mul(mask, tf.sqrt(tf.gather(inputs.tokenCounts, episodes))));
  const poolings = {
    max,
    weighted,
    mean: () => average(attended(), mask),
    'weighted+max': () => tf.concat([weighted(), tf.mul(max(), JOINED_MAX_SCALE)], 1),
  };
  const pooled = poolings[settings.pooling]();
  return settings.embeddingSize ? ops.dense(pooled, weights['head.kernel'], weights['head.bias']) : pooled;
}
