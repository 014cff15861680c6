// AdHominem (Boenninghoff et al. 2019, 2020): two levels of BiLSTM and attention, over words and over windows of them.
import type { Port } from '@parlance/engine/network';
import { defineEncoder } from '../../network/definition.js';
import { adhominemAttention } from './attention.js';
import { adhominemForward } from './forward.js';
import { initialiseAdhominem } from './initialise.js';
import { type AdhominemInputs, adhominemInputs, unreadWords, windowDocument } from './inputs.js';
import { adhominemSchema } from './recipe.js';
import { adhominemSettingsSchema } from './settings.js';
import { readVocabulary } from './vocabulary.js';
import { adhominemWeightShapes } from './weights.js';

const port = (name: string, shape: string[], description: string): Port => ({
  name,
  type: 'int32',
  shape,
  description,
});

export const ADHOMINEM_INPUTS: Record<keyof AdhominemInputs, Port> = {
  wordIds: port('word_ids', ['words'], "Each distinct word's row in the word table. Word 0 is padding"),
  characterIds: port(
    'character_ids',
    ['words', 'characters'],
    "Each distinct word's rows in the character table, padded with 0",
  ),
  tokens: port('tokens', ['windows', 'tokens'], 'Indices into word_ids, padded with 0'),
  tokenCounts: port('token_counts', ['windows'], 'The real tokens of each window, at least 1'),
  windows: port('windows', ['documents', 'places'], 'Indices into tokens, padded with 0'),
  windowCounts: port('window_counts', ['documents'], 'The real windows of each document, at least 1'),
};

export const adhominem = defineEncoder({
  settings: adhominemSchema,
  storedSettings: adhominemSettingsSchema,
  paths: ['wordVectors'],
  initialise: initialiseAdhominem,
  architecture(settings, files) {
    const vocabulary = readVocabulary(files);
    return {
      dimension: settings.vectorSize,
      weightShapes: adhominemWeightShapes(settings, vocabulary),
      inputs: ADHOMINEM_INPUTS,
      outputs: {
        window_attention: {
          shape: ['documents', 'places'],
          description: "Each window's share of its document",
        },
        token_attention: { shape: ['windows', 'tokens'], description: "Each token's share of its window" },
      },
      prepare: (transcripts) =>
        adhominemInputs(
          transcripts.map((transcript) => windowDocument(transcript, settings)),
          vocabulary,
          settings,
        ),
      forward: (pass) => adhominemForward(pass),
      unreadWords: (transcript) => unreadWords(transcript, settings),
      attention: (transcript, session) => adhominemAttention(transcript, session, vocabulary, settings),
    };
  },
});
