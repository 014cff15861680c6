// A convolution over words, averaged over the text.
import {
  buildVocabulary,
  defineEncoder,
  glorot,
  maskedMean,
  padSequences,
  tokenise,
  uniform,
  z,
  zeros,
} from '@parlance/models/plugin';

const convolution = defineEncoder({
  settings: z.strictObject({
    words: z.int().min(1).default(500),
    size: z.int().min(1).default(64),
    crop: z.int().min(1).default(256),
  }),

  async initialise({ words, size }, context) {
    const vocabulary = await buildVocabulary(context, { size: words, tokenise, file: 'words.json' });
    const weights = {
      words: uniform([vocabulary.length + 1, size], 0.5, context.random), // Row 0 is any other word.
      'convolution.kernel': glorot([3, size, size], context.random),
      'convolution.bias': zeros([size]),
      'head.kernel': glorot([size, size], context.random),
      'head.bias': zeros([size]),
    };
    return { weights, files: { 'words.json': JSON.stringify(vocabulary) } };
  },

  architecture({ size, crop }, files) {
    const vocabulary = JSON.parse(files['words.json']) as string[];
    const rows = new Map(vocabulary.map((word, index) => [word, index + 1]));
    const shape = ['documents', 'tokens'];
    return {
      dimension: size,
      inputs: { ids: { type: 'int32', shape }, mask: { type: 'float32', shape } },
      prepare(transcripts, draw) {
        const texts = transcripts.map(({ utterances }) =>
          tokenise(utterances).map((word) => rows.get(word) ?? 0),
        );
        if (!draw) return padSequences(texts);
        // Training reads one random stretch of each text, so that every batch has the same shape.
        const startOf = (ids: number[], row: number) =>
          draw.each[row].below(Math.max(ids.length - crop, 0) + 1);
        const crops = texts.map((ids, row) => ids.slice(startOf(ids, row)));
        return padSequences(crops, crop);
      },
      forward({ ops, weights, inputs: { ids, mask }, dropout }) {
        const words = ops.mul(ops.gather(weights.words, ids), ops.expandDims(mask, 2)); // [documents, tokens, size]
        const dropped = dropout.apply(words, 0.1);
        const found = ops.conv1d(dropped, weights['convolution.kernel'], weights['convolution.bias']);
        const pooled = maskedMean(ops, ops.relu(found), mask); // [documents, size]
        return ops.dense(pooled, weights['head.kernel'], weights['head.bias']);
      },
    };
  },
});

export default { encoders: { convolution } };
