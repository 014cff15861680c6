import { Random } from '@parlance/core';
import type { StoredModel } from '@parlance/models';
import {
  AdhominemVocabulary,
  VOCABULARY_FILE,
  adhominemSettingsSchema,
  adhominemWeightShapes,
} from '@parlance/models/internal';

export const vocabulary = new AdhominemVocabulary({
  words: ['you', 'know', 'so', '¶'],
  characters: [...'aeiouknws'],
  topics: [],
});
export const settings = adhominemSettingsSchema.parse({
  ...{ windowLength: 5, hopLength: 4, wordSize: 6, characterFilters: 4 },
  ...{ wordHidden: 5, windowHidden: 3, vectorSize: 4 },
});

/** A tiny AdHominem with random weights. */
export function untrainedAdhominem(): StoredModel {
  const random = new Random(0);
  const weights = Object.entries(adhominemWeightShapes(settings, vocabulary)).map(([name, shape]) => {
    const values = new Float32Array(shape.reduce((a, b) => a * b)).map(() => 0.4 * random.normal());
    return [name, { shape, values }];
  });
  const files = { [VOCABULARY_FILE]: JSON.stringify(vocabulary.lists) };
  return {
    name: 'untrained',
    trimming: { skipUtterances: 0 },
    normalisation: 'none',
    encoder: { kind: 'adhominem', settings, weights: Object.fromEntries(weights), files },
    scorer: { kind: 'cosine', settings: {}, weights: {}, files: {} },
  };
}
