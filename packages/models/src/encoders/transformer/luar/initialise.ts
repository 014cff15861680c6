// LUAR before training: its backbone and settings, and the packed batches that it trains on.
import { InputError, range } from '@parlance/core';
import { halfOf } from '@parlance/data';
import type { EncoderContext, Start } from '../../../network/definition.js';
import { buildVocabulary, trainingDocuments, withNewEntries } from '../../../network/vocabulary.js';
import { packedForward } from '../forward.js';
import { maskableWords } from '../masking.js';
import { TOKENIZER_FILE, type TransformerSettings } from '../settings.js';
import { type Tokenizer, loadTokenizer } from '../tokenizer.js';
import { drawEpisodes, packEpisodes } from './batch.js';
import type { LuarRecipe } from './recipe.js';
import { startingPoint } from './starting-point.js';
import { TableRows } from './table-rows.js';

async function keptWordsFor(
  { keptWords: size, minSpeakers }: LuarRecipe,
  known: string[] | undefined,
  context: EncoderContext,
): Promise<string[] | undefined> {
  if (size === undefined) return known;
  const tokenise = (utterances: readonly string[]): string[] => maskableWords(utterances.join(' '));
  const frequent = await buildVocabulary(context, { size, minSpeakers, tokenise });
  return context.from && known ? withNewEntries(known, frequent) : frequent;
}

/**
 * The tokens that training can meet. Those at the starts of whole utterances come first, and then those that only
 * half a document shows: checkpoints depend on this order.
 */
async function reachableTokens(
  tokenizer: Tokenizer,
  maxTokens: number,
  context: EncoderContext,
): Promise<number[]> {
  const [whole, halved] = [new Set(tokenizer.encode('', maxTokens)), new Set<number>()];
  const add = (used: Set<number>, utterances: readonly string[]): void => {
    for (const utterance of utterances) for (const id of tokenizer.encode(utterance, maxTokens)) used.add(id);
  };
  for await (const { utterances } of trainingDocuments(context)) {
    add(whole, utterances);
    const halves = [...halfOf(utterances, 'first'), ...halfOf(utterances, 'second')];
    if (halves.some((utterance, index) => utterance !== utterances[index])) add(halved, halves);
  }
  return [...new Set([whole, halved].flatMap((used) => [...used].sort((a, b) => a - b)))];
}

function isFrozen(name: string, frozenLayers: number): boolean {
  const [group, layer] = name.split('.');
  return group === 'embeddings' ? frozenLayers > 0 : group === 'layers' && Number(layer) < frozenLayers;
}

export async function initialiseLuar(
  recipe: LuarRecipe,
  context: EncoderContext,
): Promise<Start<TransformerSettings>> {
  const { frozenLayers, trainTokens, pooling, episodeAttention } = recipe;
  const start = await startingPoint(recipe, context);
  const { layers, positions, positionOffset, vocabularySize } = start.config;
  const mostTokens = positions - positionOffset;
  if (frozenLayers > layers)
    throw new InputError(`encoder.frozenLayers is ${frozenLayers}, but the backbone has ${layers} layers.`);
  if (frozenLayers === layers && recipe.embeddingSize === 0) {
    throw new InputError(
      'encoder.frozenLayers freezes every layer and there is no head, so nothing could be trained.',
    );
  }
  if (trainTokens > mostTokens)
    throw new InputError(
      `encoder.trainTokens is ${trainTokens}, but the backbone reads at most ${mostTokens}.`,
    );

  const settings: TransformerSettings = {
    config:
      recipe.dropout === undefined
        ? start.config
        : { ...start.config, dropout: recipe.dropout, attentionDropout: recipe.dropout },
    source: start.source,
    maxTokens: Math.min(recipe.maxTokens, mostTokens),
    tokenPooling: 'mean',
    unitLength: false,
    pooling,
    episodeAttention,
    embeddingSize: recipe.embeddingSize || undefined,
    keptWords: await keptWordsFor(recipe, start.keptWords, context),
  };
  const tokenizer = await loadTokenizer(start.tokenizerJson, settings.keptWords);
  tokenizer.checkFits(vocabularySize);
  // Cutting a text anywhere, or changing its case, can give any token.
  const tokens = context.isAugmented
    ? range(vocabularySize)
    : await reachableTokens(tokenizer, trainTokens, context);
  const words = new TableRows(start.weights['embeddings.words'], tokens);
  const places = new TableRows(
    start.weights['embeddings.positions'],
    range(trainTokens).map((place) => positionOffset + place),
  );
  const encode = (utterance: string): number[] =>
    tokenizer.encode(utterance, trainTokens).map((id) => words.placeOf(id));

  return {
    settings,
    weights: { ...start.weights, 'embeddings.words': words.take(), 'embeddings.positions': places.take() },
    files: { [TOKENIZER_FILE]: start.tokenizerJson },
    isFrozen: (name) => isFrozen(name, frozenLayers),
    isInherited: true,
    training: {
      prepare: (transcripts, draw) => {
        const episodes = drawEpisodes(transcripts, recipe, draw);
        const width = draw ? recipe.episodeLength : Math.max(...episodes.map(({ length }) => length));
        return packEpisodes(episodes, encode, { rowLength: trainTokens, width, fewShapes: draw?.fewShapes });
      },
      forward: (pass) => packedForward(pass, settings),
      store: (trained) => ({
        ...trained,
        'embeddings.words': words.putBack(trained['embeddings.words']),
        'embeddings.positions': places.putBack(trained['embeddings.positions']),
      }),
    },
  };
}
