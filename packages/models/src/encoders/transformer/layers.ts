// The transformer's layers: token ids in, the tokens' last states out.
import { range } from '@parlance/core';
import type { Pass, Value } from '@parlance/engine/network';
import type { BackboneConfig } from './settings.js';
import { DISTANCE_BUCKETS } from './weights.js';

export interface Rows {
  /** [rows, length] */
  ids: Value;
  /** [rows or 1, length]: rows of the position table. */
  positions: Value;
  /** Added to the attention scores [rows, heads, length, length], to keep tokens from padding or from each other. */
  apart?: Value;
  /** [rows, length]: what each token's dropout masks follow from. */
  keys?: Value;
}

/** `states` are [rows, length, hidden]. `attention` is the last layer's, [rows, heads, length, length]. */
export function encodeTokens(
  pass: Pass,
  config: BackboneConfig,
  { ids, positions, apart, keys: tokenKeys }: Rows,
): { states: Value; attention: Value } {
  const { ops, weights, dropout } = pass;
  const { heads, hidden } = config;
  const [rows, length] = ids.shape;
  const headSize = hidden / heads;
  const flat = (x: Value): Value => ops.reshape(x, [-1, hidden]);
  const dense = (name: string, x: Value): Value =>
    ops.dense(x, weights[`${name}.kernel`], weights[`${name}.bias`]);
  const norm = (name: string, x: Value): Value =>
    ops.layerNorm(x, weights[`${name}.norm.scale`], weights[`${name}.norm.bias`], config.layerNormEpsilon);
  // The layers hold tokens as [length, rows]. A head's values in a row are then evenly spaced in memory, and
  // ONNX Runtime multiplies them where they lie.
  const byPlace = (x: Value): Value => ops.transpose(x, [1, 0]);
  const stateKeys = tokenKeys && byPlace(tokenKeys);
  const drop = (x: Value): Value => dropout.apply(x, config.dropout, undefined, stateKeys);
  const pairKeys = tokenKeys && [2, 3].map((axis) => ({ ids: tokenKeys, axes: [0, axis] }));
  const addAndNorm = (name: string, x: Value, change: Value): Value =>
    norm(name, ops.add(x, drop(dense(`${name}.output`, change))));

  const offsets = [apart, config.distanceBias && distanceBias(pass, config, positions)].filter(
    (each) => !!each,
  );
  let attention!: Value;
  const attend = (name: string, x: Value): Value => {
    const [queries, keys, values] = ops
      .split(dense(`${name}.qkv`, x), 3, 1)
      .map((part) => ops.transpose(ops.reshape(part, [length, rows, heads, headSize]), [1, 2, 0, 3])); // [rows, heads, length, headSize]
    const scores = ops.mul(ops.matMul(queries, keys, true), headSize ** -0.5);
    attention = ops.softmax(offsets.reduce((total, offset) => ops.add(total, offset), scores));
    const mixed = ops.matMul(dropout.apply(attention, config.attentionDropout, undefined, pairKeys), values);
    return flat(ops.transpose(mixed, [2, 0, 1, 3]));
  };

  const words = ops.gather(weights['embeddings.words'], byPlace(ids));
  const places = ops.gather(weights['embeddings.positions'], byPlace(positions));
  let states = drop(norm('embeddings', flat(ops.add(words, places))));
  for (const layer of range(config.layers)) {
    const [selfAttention, feedForward] = [`layers.${layer}.attention`, `layers.${layer}.feedForward`];
    states = addAndNorm(selfAttention, states, attend(selfAttention, states));
    states = addAndNorm(feedForward, states, ops.gelu(dense(`${feedForward}.input`, states)));
  }
  return { states: ops.transpose(ops.reshape(states, [length, rows, hidden]), [1, 0, 2]), attention };
}

/** MPNet's bias for how far a key lies after its query: [rows or 1, heads, length, length]. */
function distanceBias({ ops, weights }: Pass, config: BackboneConfig, positions: Value): Value {
  const farthest = config.positions;
  const buckets = Int32Array.from(range(2 * farthest + 1), (index) => distanceBucket(index - farthest));
  const distances = ops.sub(ops.expandDims(positions, 1), ops.expandDims(positions, 2));
  const chosen = ops.gather(
    ops.constant({ shape: [buckets.length], values: buckets }),
    ops.add(distances, farthest),
  );
  return ops.transpose(ops.gather(weights['embeddings.distances'], chosen), [0, 3, 1, 2]);
}

/** Distances below 8 have a bucket each. Then there are two for each doubling, up to 128 (Raffel et al. 2020). */
function distanceBucket(distance: number): number {
  const side = DISTANCE_BUCKETS / 2;
  const gap = Math.abs(distance);
  const bucket = gap < 8 ? gap : Math.min(8 + Math.floor(2 * Math.log2(gap / 8)), side - 1);
  return distance > 0 ? side + bucket : bucket;
}
