// AdHominem before training: its vocabulary from the corpus, and its first weights.
import { InputError } from '@parlance/core';
import type { EncoderContext, Start } from '../../network/definition.js';
import { FrequentEntries, trainingDocuments, withNewEntries } from '../../network/vocabulary.js';
import { adhominemForward } from './forward.js';
import { initialWeights } from './initial-weights.js';
import type { AdhominemRecipe } from './recipe.js';
import type { AdhominemSettings } from './settings.js';
import { tokeniseDocument } from '../../network/tokens.js';
import { adhominemPreparer } from './training-batch.js';
import { AdhominemVocabulary, VOCABULARY_FILE, readVocabulary } from './vocabulary.js';
import { inheritedWeights, withSizesOf } from './warm-start.js';
import { copyWordVectors } from './word-vectors.js';

/** The vocabulary, and the rows that are long enough to train on. */
async function scanCorpus(
  recipe: AdhominemRecipe,
  context: EncoderContext,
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
  const known = context.from && readVocabulary(context.from.files).lists;
  const lists = {
    words: withNewEntries(known?.words ?? [], words.top(recipe.words)),
    characters: withNewEntries(known?.characters ?? [], characters.top(recipe.characters)),
    topics: withNewEntries(known?.topics ?? [], topics.top(Infinity)),
  };
  return { vocabulary: new AdhominemVocabulary(lists), rows };
}

export async function initialiseAdhominem(
  given: AdhominemRecipe,
  context: EncoderContext,
): Promise<Start<AdhominemSettings>> {
  const { from } = context;
  const recipe = from ? withSizesOf(from, given, context) : given;
  const { vocabulary, rows } = await scanCorpus(recipe, context);
  const tooShort = context.rows.length - rows.length;
  const shortness = `${tooShort} of ${context.rows.length} training documents have fewer than ${recipe.minTokens} tokens`;
  if (rows.length < 4) throw new InputError(`${shortness}. Lower encoder.minTokens.`);
  if (tooShort > 0) context.onWarning?.(`${shortness} (encoder.minTokens) and are not trained on.`);

  const weights = from
    ? inheritedWeights(from, vocabulary)
    : initialWeights(recipe, vocabulary, context.random);
  if (recipe.wordVectors && from) {
    context.onWarning?.('encoder.wordVectors is not read, because the starting model has trained ones.');
  } else if (recipe.wordVectors) {
    const found = await copyWordVectors(recipe.wordVectors, vocabulary, weights.words, context);
    context.onMessage?.(
      `${recipe.wordVectors} gave vectors for ${found} of ${vocabulary.lists.words.length} words.`,
    );
  }
  return {
    settings: recipe,
    weights,
    files: { [VOCABULARY_FILE]: JSON.stringify(vocabulary.lists) },
    rows,
    isFrozen: (name) => name === 'words' && !recipe.trainWordVectors,
    isInherited: true,
    training: {
      prepare: adhominemPreparer(recipe, vocabulary),
      forward: (pass) => adhominemForward(pass, recipe.dropout),
    },
  };
}
