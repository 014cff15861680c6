// A BERT or RoBERTa encoder over packed rows. Several utterances share a row: positions restart in each, and a
// block-diagonal mask keeps their attention apart, so the result is that of padded rows for far less work.
import type { Tensor } from '@parlance/engine';
import type { BackboneConfig } from '@parlance/models';
import type { ForwardPass } from '../../network.js';
import { exclusion } from '../masks.js';

/** The mean of each utterance's last states: [utterances, hidden]. */
export function encodeUtterances(pass: ForwardPass, config: BackboneConfig): Tensor {
  const { ops, weights, inputs, dropout } = pass;
  const { tf } = ops;
  const { heads, hidden } = config;
  const [rows, length] = inputs.ids.shape;
  const headSize = hidden / heads;
  const flat = (x: Tensor): Tensor => tf.reshape(x, [rows * length]);
  const dense = (name: string, x: Tensor): Tensor =>
    ops.dense(x, weights[`${name}.kernel`], weights[`${name}.bias`]);
  const norm = (name: string, x: Tensor): Tensor =>
    ops.layerNorm(x, weights[`${name}.norm.scale`], weights[`${name}.norm.bias`], config.layerNormEpsilon);
  const addAndNorm = (name: string, x: Tensor, change: Tensor): Tensor =>
    norm(name, tf.add(x, dropout.apply(dense(`${name}.output`, change), config.dropout)));

  const together = tf.equal(
    tf.reshape(inputs.segments, [rows, 1, length, 1]),
    tf.reshape(inputs.segments, [rows, 1, 1, length]),
  );
  const apart = exclusion(tf, tf.cast(together, 'float32')); // [rows, 1, length, length]
  const attend = (name: string, x: Tensor): Tensor => {
    const byHead = tf.transpose(
      tf.reshape(dense(`${name}.qkv`, x), [rows, length, 3, heads, headSize]),
      [2, 0, 3, 1, 4],
    );
    const [queries, keys, values] = tf.split(tf.reshape(byHead, [3 * rows, heads, length, headSize]), 3);
    const scores = tf.add(tf.mul(ops.matMul(queries, keys, true), headSize ** -0.5), apart); // [rows, heads, length, length]
    const mixed = ops.matMul(dropout.apply(tf.softmax(scores), config.attentionDropout), values);
    return tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [rows * length, hidden]);
  };

  const words = tf.gather(weights['embeddings.words'], flat(inputs.ids));
  const places = tf.gather(weights['embeddings.positions'], flat(inputs.positions));
  let states = dropout.apply(norm('embeddings', tf.add(words, places)), config.dropout); // [rows · length, hidden]
  for (let layer = 0; layer < config.layers; layer++) {
    const [attention, feedForward] = [`layers.${layer}.attention`, `layers.${layer}.feedForward`];
    states = addAndNorm(attention, states, attend(attention, states));
    states = addAndNorm(feedForward, states, ops.gelu(dense(`${feedForward}.input`, states)));
  }
  const sums = ops.segmentSum(states, flat(inputs.segments), inputs.tokenCounts.size);
  return tf.div(sums, tf.expandDims(inputs.tokenCounts, 1));
}
