// The recipes behind a release's fixtures: every encoder and scorer, at the smallest size that trains.
import { TINY_RECIPES } from '../testing/tiny-training.js';

const training = { epochs: 2, precision: 'float32' };
const adhominem = { ...TINY_RECIPES.adhominem, training };
const luar = { ...TINY_RECIPES.luar, training };
const tfidf = { extends: 'tfidf', encoder: { rareTerms: 'dropped' } };
const stylometric = {
  extends: 'stylometric',
  encoder: { views: { words: 40, turnWords: 10, pairs: 20, frames: 20, characters: 20 } },
  scorer: { dimensions: 8 },
};
const plugin = {
  plugins: ['plugin.js'],
  encoder: { kind: 'plugin', name: 'letters', settings: { size: 4 } },
  sampler: { kind: 'speakers', speakers: 8 },
  losses: { supcon: { temperature: 0.1 } },
  training,
};

export const MODEL_RECIPES = {
  stylometric,
  tfidf,
  pangrams: { extends: 'pangrams', encoder: { maxTerms: 100 } },
  compression: { extends: 'compression', scorer: { maxTrials: 100 } },
  mlp: { ...tfidf, scorer: { kind: 'mlp', units: 4, epochs: 5 } },
  adhominem,
  distance: { encoder: { kind: 'model', source: 'models/adhominem' }, scorer: { kind: 'distance' } },
  luar,
  pretrained: {
    encoder: { kind: 'pretrained', source: 'scratch/sbert' },
    scorer: { kind: 'two-covariance', dimensions: 4 },
  },
  ensemble: { ...adhominem, ensemble: 2 },
  fusion: { members: [stylometric, { model: 'models/adhominem' }] },
  plugin,
};

const withEncoder = <Recipe extends { encoder: object }>(recipe: Recipe, changes: object): Recipe => ({
  ...recipe,
  encoder: { ...recipe.encoder, ...changes },
});

/** Their dropout masks are no longer the release's, so they resume, but not to its losses. */
export const DROPOUT_RUNS = {
  adhominem: { recipe: adhominem, corpus: 'hosted.arrow' },
  luar: { recipe: luar, corpus: 'hosted.arrow' },
};

export const PLAIN_RUNS = {
  'plain-adhominem': {
    recipe: {
      ...withEncoder(adhominem, { dropout: { characters: 0, lstm: 0, attention: 0, metric: 0 } }),
      losses: { contrastive: {}, bce: {}, bayes: { dropout: 0 } },
    },
    corpus: 'hosted.arrow',
  },
  'plain-luar': { recipe: withEncoder(luar, { dropout: 0 }), corpus: 'hosted.arrow' },
  plugin: { recipe: { ...plugin, plugins: ['../plugin.js'] }, corpus: 'calls.arrow' },
};

export const PLUGIN = `// A linear map of the rates of the letters.
const letters = {
  initialise({ size }, { random }) {
    const values = Float32Array.from({ length: 26 * size }, () => random.normal());
    return { weights: { kernel: { shape: [26, size], values } } };
  },
  architecture: ({ size }) => ({
    dimension: size,
    prepare(transcripts) {
      const values = new Float32Array(transcripts.length * 26);
      transcripts.forEach(({ utterances }, row) => {
        const found = utterances.join('').match(/[a-z]/g) ?? [];
        for (const letter of found) values[row * 26 + letter.charCodeAt(0) - 97] += 1 / found.length;
      });
      return { rates: { shape: [transcripts.length, 26], values } };
    },
    forward: ({ ops, weights, inputs }) => ops.matMul(ops.tf.sqrt(inputs.rates), weights.kernel),
  }),
};

export default { encoders: { letters } };`;
