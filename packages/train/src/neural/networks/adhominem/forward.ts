// AdHominem's forward pass (Boenninghoff et al. 2019): characters → words → windows → document → vector.
//
// Dropout is variational: one mask for each sequence, the same at every step. The fused LSTM takes no recurrent
// mask, so rows of its recurrent weights are dropped instead, which is one mask for the whole batch.
import type { Tensor } from '@parlance/engine';
import type { ForwardPass } from '../../network.js';
import { exclusion, lengthMask } from '../masks.js';
import type { AdhominemRecipe } from './schema.js';

type Rates = AdhominemRecipe['dropout'];

interface Sequences {
  level: 'word' | 'window';
  /** [items, features] */
  table: Tensor;
  /** [sequences, steps]: rows of `table`. */
  indices: Tensor;
  /** [sequences] */
  counts: Tensor;
  /** [sequences]: whose dropout masks each sequence takes. */
  maskRows?: Tensor;
}

export function adhominemForward(pass: ForwardPass, rates: Rates): Tensor {
  const { ops, weights, inputs, dropout } = pass;
  const windows = encodeSequences(pass, rates, {
    level: 'word',
    table: embedWords(pass, rates),
    indices: inputs.tokens,
    counts: inputs.tokenCounts,
    maskRows: inputs.windowMaskRows,
  });
  const documents = encodeSequences(pass, rates, {
    level: 'window',
    table: windows,
    indices: inputs.windows,
    counts: inputs.windowCounts,
    maskRows: inputs.documentMaskRows,
  });
  const dropped = dropout.apply(documents, rates.metric, documents.shape, inputs.documentMaskRows);
  return ops.tf.tanh(ops.dense(dropped, weights['metric.kernel'], weights['metric.bias']));
}

/** [words, wordSize + characterFilters] */
function embedWords({ ops, weights, inputs, dropout }: ForwardPass, rates: Rates): Tensor {
  const { tf } = ops;
  // Multiplying by "is not padding" keeps any gradient away from row 0, which therefore stays zero.
  const lookUp = (table: Tensor, ids: Tensor): Tensor =>
    tf.mul(tf.gather(table, ids), tf.expandDims(tf.minimum(tf.cast(ids, 'float32'), 1), -1));

  const [width, characterSize, filters] = weights['convolution.kernel'].shape;
  const [words, slots] = inputs.characterIds.shape;
  const positions = slots + width - 1;
  const characters = dropout.apply(lookUp(weights.characters, inputs.characterIds), rates.characters);
  const padded = tf.pad(characters, [
    [0, 0],
    [width - 1, width - 1],
    [0, 0],
  ]);
  const shifts = Array.from({ length: width }, (_, shift) =>
    tf.slice(padded, [0, shift, 0], [words, positions, characterSize]),
  );
  const patches = tf.reshape(tf.concat(shifts, 2), [words * positions, width * characterSize]);
  const kernel = tf.reshape(weights['convolution.kernel'], [width * characterSize, filters]);
  const responses = tf.reshape(ops.dense(patches, kernel, weights['convolution.bias']), [
    words,
    positions,
    filters,
  ]);
  const spelling = tf.tanh(tf.max(responses, 1)); // tanh is monotonic, so it can follow the maximum.
  return tf.concat([lookUp(weights.words, inputs.wordIds), spelling], 1);
}

/** A BiLSTM and attention: [sequences, 2 · hidden]. */
function encodeSequences(pass: ForwardPass, rates: Rates, sequences: Sequences): Tensor {
  const { ops, weights, dropout } = pass;
  const { tf } = ops;
  const { level, table, counts, maskRows } = sequences;
  const drop = (x: Tensor, rate: number): Tensor => dropout.apply(x, rate, x.shape.slice(1), maskRows);

  const runLstm = (direction: string, indices: Tensor): Tensor => {
    const kernel = weights[`${level}.${direction}.kernel`];
    const bias = weights[`${level}.${direction}.bias`];
    const hidden = bias.size / 4;
    const [fromInput, fromState] = tf.split(kernel, [kernel.shape[0] - hidden, hidden]);
    const dropped = tf.concat([fromInput, dropout.apply(fromState, rates.lstm, [hidden, 1])]);
    return ops.lstm(drop(tf.gather(table, indices), rates.lstm), dropped, bias);
  };
  const indices = tf.transpose(sequences.indices); // [steps, sequences]
  const forward = runLstm('forward', indices);
  const backward = ops.reverseSequences(runLstm('backward', ops.reverseSequences(indices, counts)), counts);
  const states = tf.concat([forward, backward], 2); // [steps, sequences, size]

  const [steps, count, size] = states.shape;
  const flat = (x: Tensor): Tensor => tf.reshape(x, [steps * count, size]);
  const attention = (name: string): Tensor => weights[`${level}.attention.${name}`];
  const keys = tf.tanh(
    ops.dense(flat(drop(states, rates.attention)), attention('kernel'), attention('bias')),
  );
  const scores = ops.matMul(flat(drop(tf.reshape(keys, states.shape), rates.attention)), attention('query'));
  const bySequence = tf.transpose(tf.reshape(scores, [steps, count]));
  const shares = tf.softmax(tf.add(bySequence, exclusion(tf, lengthMask(tf, counts, steps)))); // [sequences, steps]
  return tf.sum(tf.mul(states, tf.expandDims(tf.transpose(shares), 2)), 0);
}
