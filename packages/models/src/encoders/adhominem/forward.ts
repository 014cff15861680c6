// AdHominem's forward pass (Boenninghoff et al. 2019): characters → words → windows → document → vector.
//
// Dropout is variational: one mask for each sequence, the same at every step. The fused LSTM takes no recurrent
// mask, so rows of its recurrent weights are dropped instead, which is one mask for the whole batch.
import type { Outputs, Pass, Value } from '@parlance/engine/network';
import { exclusion, lengthMask } from '../../network/masks.js';

type Rates = Record<'characters' | 'lstm' | 'attention' | 'metric', number>;

const NO_RATES: Rates = { characters: 0, lstm: 0, attention: 0, metric: 0 };

interface Sequences {
  level: 'word' | 'window';
  /** [items, features] */
  table: Value;
  /** [sequences, steps]: rows of `table`. */
  indices: Value;
  /** [sequences] */
  counts: Value;
  /** [sequences]: sequences with equal keys get equal dropout masks. */
  keys?: Value;
  /** The same steps again: `indices` name distinct pairs of one of the table's `rows` and one of the `keys`. */
  distinct?: Record<'rows' | 'keys' | 'indices', Value>;
}

export function adhominemForward(pass: Pass, rates = NO_RATES): Outputs {
  const { ops, weights, inputs, dropout } = pass;
  const windows = encodeSequences(pass, rates, {
    level: 'word',
    table: embedWords(pass, rates),
    indices: inputs.tokens,
    counts: inputs.tokenCounts,
    keys: inputs.windowKeys,
    distinct: inputs.uses && { rows: inputs.useWords, keys: inputs.useKeys, indices: inputs.uses },
  });
  const documents = encodeSequences(pass, rates, {
    level: 'window',
    table: windows.vectors,
    indices: inputs.windows,
    counts: inputs.windowCounts,
    keys: inputs.documentKeys,
  });
  const dropped = dropout.apply(documents.vectors, rates.metric, undefined, inputs.documentKeys);
  return {
    vector: ops.tanh(ops.dense(dropped, weights['metric.kernel'], weights['metric.bias'])),
    window_attention: documents.shares,
    token_attention: windows.shares,
  };
}

/** [words, wordSize + characterFilters] */
function embedWords({ ops, weights, inputs, dropout }: Pass, rates: Rates): Value {
  // Row 0 is padding. Multiplying it by zero makes it zero whatever is stored, and keeps any gradient away from it.
  const lookUp = (table: Value, ids: Value): Value =>
    ops.mul(ops.gather(table, ids), ops.expandDims(ops.less(0, ids), -1));

  const kernel = weights['convolution.kernel'];
  const margin = (kernel.shape[0] as number) - 1;
  const characters = dropout.apply(
    lookUp(weights.characters, inputs.characterIds),
    rates.characters,
    undefined,
    inputs.wordKeys,
  );
  const responses = ops.conv1d(characters, kernel, weights['convolution.bias'], [margin, margin]);
  const spelling = ops.tanh(ops.max(responses, 1)); // tanh is monotonic, so it can follow the maximum.
  return ops.concat([lookUp(weights.words, inputs.wordIds), spelling], 1);
}

/** A BiLSTM and attention: `vectors` [sequences, 2 · hidden], and each step's `shares` [sequences, steps]. */
function encodeSequences(pass: Pass, rates: Rates, sequences: Sequences): { vectors: Value; shares: Value } {
  const { ops, weights, dropout } = pass;
  const { level, table, counts, distinct } = sequences;
  const drop = (x: Value, rate: number): Value => dropout.apply(x, rate, x.shape.slice(1), sequences.keys);

  const runLstm = (direction: string, indices: Value): Value => {
    const kernel = weights[`${level}.${direction}.kernel`];
    const [rows, gates] = kernel.shape as number[];
    const hidden = gates / 4;
    const [fromInput, fromState] = ops.split(kernel, [rows - hidden, hidden], 0);
    const dropped = ops.concat([fromInput, dropout.apply(fromState, rates.lstm, [hidden, 1], [])], 0);
    const bias = weights[`${level}.${direction}.bias`];
    if (!distinct) return ops.lstm(drop(ops.gather(table, indices), rates.lstm), dropped, bias);
    const masked = dropout.apply(ops.gather(table, distinct.rows), rates.lstm, undefined, distinct.keys);
    return ops.lstm(masked, dropped, bias, indices);
  };
  const indices = ops.transpose((distinct ?? sequences).indices, [1, 0]); // [steps, sequences]
  const forward = runLstm('forward', indices);
  const backward = ops.reverseSequences(runLstm('backward', ops.reverseSequences(indices, counts)), counts);
  const states = ops.concat([forward, backward], 2); // [steps, sequences, size]

  const attention = (name: string): Value => weights[`${level}.attention.${name}`];
  const keys = ops.tanh(ops.dense(drop(states, rates.attention), attention('kernel'), attention('bias')));
  const scores = ops.matMul(drop(keys, rates.attention), attention('query')); // [steps, sequences, 1]
  const bySequence = ops.transpose(ops.reshape(scores, indices.shape), [1, 0]);
  const shares = ops.softmax(ops.add(bySequence, exclusion(ops, lengthMask(ops, counts, indices.shape[0]))));
  return { vectors: ops.sum(ops.mul(states, ops.expandDims(ops.transpose(shares, [1, 0]), 2)), 0), shares };
}
