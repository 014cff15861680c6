// From utterance vectors to a document's, as in LUAR (Rivera-Soto et al. 2021): episode attention, maximum, linear head.
// The attention has one head and no weights, so the order of a document's utterances does not matter.
import type { NetworkOps, Pass, Value } from '@parlance/engine/network';
import { exclusion, maskedMean } from '../../network/masks.js';
import { JOINED_MAX_SCALE, type TransformerSettings } from './settings.js';

interface Pooled {
  /** [documents, size] */
  vector: Value;
  /** [documents, utterances]: how much of the vector each utterance supplies. */
  shares: () => Value;
}

/** `vectors` are [documents, utterances, hidden]. `lengths` [documents, utterances] count tokens, and are 0 at padding. */
export function poolUtterances(
  { ops, weights }: Pass,
  settings: TransformerSettings,
  vectors: Value,
  lengths: Value,
): { vector: Value; utterance_attention: () => Value } {
  const mask = ops.minimum(lengths, 1);
  const attended = (pool: typeof average): Pooled => {
    if (!settings.episodeAttention) return pool(ops, vectors, mask);
    const scores = ops.mul(ops.matMul(vectors, vectors, true), settings.config.hidden ** -0.5);
    const attention = ops.softmax(ops.add(scores, ops.expandDims(exclusion(ops, mask), 1))); // [documents, utterances, utterances]
    const { vector, shares } = pool(ops, ops.matMul(attention, vectors), mask);
    return {
      vector,
      shares: () => ops.reshape(ops.matMul(ops.expandDims(shares(), 1), attention), mask.shape),
    };
  };
  const weighted = (): Pooled => average(ops, vectors, ops.sqrt(lengths));
  const poolings = {
    max: () => attended(maximum),
    mean: () => attended(average),
    weighted,
    'weighted+max': () => joined(ops, weighted(), attended(maximum)),
  };
  const { vector, shares } = poolings[settings.pooling]();
  return {
    vector: settings.embeddingSize ? ops.dense(vector, weights['head.kernel'], weights['head.bias']) : vector,
    utterance_attention: shares,
  };
}

function average(ops: NetworkOps, vectors: Value, weights: Value): Pooled {
  return { vector: maskedMean(ops, vectors, weights), shares: () => sharesOf(ops, weights) };
}

function maximum(ops: NetworkOps, vectors: Value, mask: Value): Pooled {
  const candidates = ops.add(vectors, ops.expandDims(exclusion(ops, mask), 2));
  const vector = ops.max(candidates, 1);
  // Utterances that tie, as repeated ones do, share a column.
  return {
    vector,
    shares: () => ops.mean(sharesOf(ops, ops.equal(candidates, ops.expandDims(vector, 1))), 2),
  };
}

function joined(ops: NetworkOps, mean: Pooled, max: Pooled): Pooled {
  return {
    vector: ops.concat([mean.vector, ops.mul(max.vector, JOINED_MAX_SCALE)], 1),
    shares: () => ops.mul(ops.add(mean.shares(), max.shares()), 0.5),
  };
}

/** Scales weights that are 0 or at least 1 so that they sum to 1 over the utterances. */
function sharesOf(ops: NetworkOps, weights: Value): Value {
  return ops.div(weights, ops.maximum(ops.sum(weights, 1, true), 1));
}
