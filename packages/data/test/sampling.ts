import { pairSampler, pairSamplerSchema, speakerSampler, speakerSamplerSchema } from '../src/index.js';

/** Each built-in sampler over a whole corpus, with batches of 16 samples. */
export const SAMPLERS = {
  pairs: (corpus, settings = {}) =>
    pairSampler(
      corpus,
      [...corpus.entries.keys()],
      pairSamplerSchema.parse({ kind: 'pairs', pairs: 8, ...settings }),
      0,
    ),
  speakers: (corpus, settings = {}) =>
    speakerSampler(
      corpus,
      [...corpus.entries.keys()],
      speakerSamplerSchema.parse({ kind: 'speakers', speakers: 8, ...settings }),
      0,
    ),
};
