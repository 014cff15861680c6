// An encoder, a loss and a sampler in one file. recipe.yaml uses all three.
import { Random, chunks, groupBy } from 'parlance/core';

/** Counts the frequent words, and learns a linear map of their square-rooted rates. */
const bagOfWords = {
  async initialise({ words, size }, { corpus, rows, random }) {
    const speakersOf = new Map();
    for await (const documents of corpus.batches(rows)) {
      for (const { speaker, utterances } of documents) {
        for (const word of wordsOf(utterances)) {
          speakersOf.set(word, (speakersOf.get(word) ?? new Set()).add(speaker));
        }
      }
    }
    const vocabulary = [...speakersOf]
      .filter(([, speakers]) => speakers.size >= 3)
      .sort(([, one], [, other]) => other.size - one.size)
      .slice(0, words)
      .map(([word]) => word);
    const values = Float32Array.from({ length: vocabulary.length * size }, () => random.normal() / 10);
    return {
      weights: { kernel: { shape: [vocabulary.length, size], values } },
      files: { 'words.json': JSON.stringify(vocabulary) },
    };
  },

  architecture({ size }, files) {
    const columns = new Map(JSON.parse(files['words.json']).map((word, column) => [word, column]));
    return {
      dimension: size,
      prepare(transcripts) {
        const values = new Float32Array(transcripts.length * columns.size);
        transcripts.forEach(({ utterances }, row) => {
          const known = wordsOf(utterances).filter((word) => columns.has(word));
          for (const word of known) values[row * columns.size + columns.get(word)] += 1 / known.length;
        });
        return { rates: { shape: [transcripts.length, columns.size], values } };
      },
      forward: ({ ops, weights, inputs, dropout }) =>
        ops.matMul(dropout.apply(ops.tf.sqrt(inputs.rates), 0.1), weights.kernel),
    };
  },
};

function wordsOf(utterances) {
  return utterances.join(' ').toLowerCase().split(/\s+/);
}

/** Pulls the cosine of one speaker's texts to 1, and pushes that of two speakers below a margin. */
function cosineMargin({ margin }) {
  return {
    value({ ops: { tf }, vectors, same, pairWeights }) {
      const unit = tf.mul(vectors, tf.rsqrt(tf.add(tf.sum(tf.square(vectors), 1, true), 1e-12)));
      const cosines = tf.matMul(unit, unit, false, true); // [samples, samples]
      const tooFar = tf.mul(same, tf.sub(1, cosines));
      const tooNear = tf.mul(tf.sub(1, same), tf.relu(tf.sub(cosines, margin)));
      return tf.sum(tf.mul(pairWeights, tf.add(tooFar, tooNear)));
    },
  };
}

/** Two documents of each speaker, once an epoch. */
function everySpeakerOnce(corpus, rows, { speakers }, seed) {
  const groups = [...groupBy(rows, (row) => corpus.entries[row].speaker).values()];
  const recurring = groups.filter((own) => own.length >= 2);
  return {
    epoch(index) {
      const random = new Random(seed, 'every speaker once', index);
      const pairs = random.shuffled(recurring).map((own) => random.shuffled(own).slice(0, 2));
      const full = chunks(pairs, speakers).filter((batch) => batch.length === speakers);
      return { batches: full.map((batch) => batch.flat().map((row) => ({ row }))), counts: {} };
    },
  };
}

export default {
  encoders: { 'bag-of-words': bagOfWords },
  losses: { 'cosine-margin': cosineMargin },
  samplers: { 'every-speaker-once': everySpeakerOnce },
};
