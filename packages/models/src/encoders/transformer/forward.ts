// The transformer's forward pass, over the same layers and pooling, for each way in which utterances lie in rows.
import type { InLanes } from '@parlance/engine/internal';
import type { Outputs, Pass, Value } from '@parlance/engine/network';
import { exclusion, maskedMax, maskedMean } from '../../network/masks.js';
import { encodeTokens } from './layers.js';
import { poolUtterances } from './pooling.js';
import type { TransformerSettings } from './settings.js';

/**
 * One utterance to a row of `ids` [utterances, tokens]. Without a `mask` there is no padding. Gives `vectors`
 * [utterances, hidden], and the share of the last layer's attention that each token `received`.
 */
export function encodeRows(
  pass: Pass,
  { config, tokenPooling, unpooledTokens, unitLength }: TransformerSettings,
  ids: Value,
  mask?: Value,
): { vectors: Value; received: () => Value } {
  const { ops } = pass;
  const [rows, length] = ids.shape;
  const places = ops.expandDims(ops.range(length), 0); // [1, tokens]
  const { states, attention } = encodeTokens(pass, config, {
    ids,
    positions: ops.add(places, config.positionOffset),
    apart: mask && ops.reshape(exclusion(ops, mask), [rows, 1, 1, length]),
  });
  const mean = (x: Value, kept?: Value): Value => (kept ? maskedMean(ops, x, kept) : ops.mean(x, 1));
  const counted = unpooledTokens ? ops.mul(ops.less(unpooledTokens - 1, places), mask ?? 1) : mask;
  const poolings = {
    mean: () => mean(states, counted),
    max: () => (counted ? maskedMax(ops, states, counted) : ops.max(states, 1)),
    cls: () => mean(states, ops.equal(places, unpooledTokens ?? 0)),
  };
  const pooled = poolings[tokenPooling]();
  const norms = (): Value => ops.maximum(ops.sqrt(ops.sum(ops.mul(pooled, pooled), 1, true)), 1e-12);
  return {
    vectors: unitLength ? ops.div(pooled, norms()) : pooled,
    received: () => mean(ops.mean(attention, 1), mask),
  };
}

/** For `input_ids` and `attention_mask` [documents, utterances, tokens], as an exported file takes them. */
export function paddedForward(pass: Pass, settings: TransformerSettings): Outputs {
  const { ops, inputs } = pass;
  const { shape } = inputs.input_ids;
  const mask = ops.toFloat(inputs.attention_mask);
  const flat = (x: Value): Value => ops.reshape(x, [-1, shape[2]]);
  const { vectors, received } = encodeRows(pass, settings, flat(inputs.input_ids), flat(mask));
  const byDocument = ops.reshape(vectors, shape.with(2, settings.config.hidden));
  return {
    ...poolUtterances(pass, settings, byDocument, ops.sum(mask, 2)),
    token_attention: () => ops.reshape(received(), shape),
  };
}

/**
 * For training, where several utterances share a row. Positions restart in each, and a block-diagonal mask keeps
 * their attention apart, so the result is that of padded rows for far less work.
 */
export function packedForward(pass: Pass & { inLanes?: InLanes }, settings: TransformerSettings): Outputs {
  const { ops, inputs, inLanes = (rows, run) => [run(rows)] } = pass;
  const { ids, positions, segments, keys, tokenCounts, episodes, episodeMask } = inputs;
  const sums = inLanes({ ids, positions, segments, keys }, ({ ids, positions, segments, keys }) => {
    const [rows, length] = ids.shape;
    const together = ops.equal(
      ops.reshape(segments, [rows, 1, length, 1]),
      ops.reshape(segments, [rows, 1, 1, length]),
    );
    const apart = exclusion(ops, together);
    const { states } = encodeTokens(pass, settings.config, { ids, positions, keys, apart });
    return ops.segmentSum(
      ops.reshape(states, [-1, settings.config.hidden]),
      ops.reshape(segments, [-1]),
      tokenCounts.shape[0],
    );
  }).reduce((total, part) => ops.add(total, part)); // [segments, hidden]
  const vectors = ops.gather(ops.div(sums, ops.expandDims(tokenCounts, 1)), episodes); // [documents, utterances, hidden]
  return poolUtterances(pass, settings, vectors, ops.mul(ops.gather(tokenCounts, episodes), episodeMask));
}
