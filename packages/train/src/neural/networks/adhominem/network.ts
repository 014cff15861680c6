// Builds an untrained AdHominem for a corpus.
import { InputError } from '@parlance/core';
import {
  AdhominemVocabulary,
  VOCABULARY_FILE,
  adhominemSettingsSchema,
  tokeniseDocument,
} from '@parlance/models';
import type { Network, NetworkContext } from '../../network.js';
import { FrequentEntries } from '../frequent.js';
import { trainingDocuments } from '../scan.js';
import { adhominemPreparer } from './batch.js';
import { adhominemForward } from './forward.js';
import { initialWeights } from './initial-weights.js';
import type { AdhominemRecipe } from './schema.js';
import { copyWordVectors } from './word-vectors.js';

async function readVocabulary(
  recipe: AdhominemRecipe,
  context: NetworkContext,
): Promise<{ vocabulary: AdhominemVocabulary; rows: number[] }> {
  const [words, characters, topics] = [0, 1, 2].map(() => new FrequentEntries(recipe.minSpeakers));
  const rows: number[] = [];
  for await (const { utterances, speaker, topic, row } of trainingDocuments(context)) {
    const tokens = tokeniseDocument(utterances);
    if (tokens.length >= recipe.minTokens) rows.push(row);
    const counts = new Map<string, number>();
    for (const token of tokens) counts.set(token, (counts.get(token) ?? 0) + 1);
    for (const [token, count] of counts) {
      words.add(token, speaker, count);
      for (const character of token) characters.add(character, speaker, count);
    }
    if (recipe.topicPrefix && topic !== undefined) topics.add(topic, speaker);
  }
  const lists = {
    words: words.top(recipe.words),
    characters: characters.top(recipe.characters),
    topics: topics.top(Infinity),
  };
  return { vocabulary: new AdhominemVocabulary(lists), rows };
}

export async function createAdhominem(recipe: AdhominemRecipe, context: NetworkContext): Promise<Network> {
  const { vocabulary, rows } = await readVocabulary(recipe, context);
  const tooShort = context.rows.length - rows.length;
  const shortness = `${tooShort} of ${context.rows.length} training documents have fewer than ${recipe.minTokens} tokens`;
  if (rows.length < 4) throw new InputError(`${shortness}. Lower encoder.minTokens.`);
  if (tooShort > 0) context.onWarning?.(`${shortness} (encoder.minTokens) and are not trained on.`);

  const weights = initialWeights(recipe, vocabulary, context.random);
  if (recipe.wordVectors) {
    const found = await copyWordVectors(recipe.wordVectors, vocabulary, weights.words, context);
    context.onMessage?.(
      `${recipe.wordVectors} gave vectors for ${found} of ${vocabulary.lists.words.length} words.`,
    );
  }
  return {
    dimension: recipe.vectorSize,
    rows,
    initialWeights: weights,
    rateFactor: (name) => (name === 'words' && !recipe.trainWordVectors ? 0 : 1),
    prepare: adhominemPreparer(recipe, vocabulary),
    forward: (pass) => adhominemForward(pass, recipe.dropout),
    store: (trained) => ({
      kind: 'adhominem',
      settings: adhominemSettingsSchema.parse(recipe),
      weights: trained,
      files: { [VOCABULARY_FILE]: JSON.stringify(vocabulary.lists) },
    }),
  };
}
