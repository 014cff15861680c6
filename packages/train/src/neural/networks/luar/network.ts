// Builds a LUAR for a corpus.
import { InputError, range } from '@parlance/core';
import type { Weights } from '@parlance/engine';
import {
  type Tokenizer,
  type TransformerSettings,
  loadTokenizer,
  luarPart,
  maskableWords,
  pooledSize,
} from '@parlance/models';
import type { Network, NetworkContext } from '../../network.js';
import { FrequentEntries } from '../frequent.js';
import { trainingDocuments } from '../scan.js';
import { drawEpisodes, packEpisodes } from './batch.js';
import { luarForward } from './forward.js';
import type { LuarRecipe } from './schema.js';
import { startingPoint } from './starting-point.js';
import { TableRows } from './table-rows.js';

async function frequentWords(count: number, minSpeakers: number, context: NetworkContext): Promise<string[]> {
  const words = new FrequentEntries(minSpeakers);
  for await (const { utterances, speaker } of trainingDocuments(context)) {
    for (const word of maskableWords(utterances.join(' '))) words.add(word, speaker);
  }
  return words.top(count);
}

async function usedTokens(
  tokenizer: Tokenizer,
  maxTokens: number,
  context: NetworkContext,
): Promise<number[]> {
  const used = new Set(tokenizer.encode('', maxTokens));
  for await (const { utterances } of trainingDocuments(context)) {
    for (const utterance of utterances) for (const id of tokenizer.encode(utterance, maxTokens)) used.add(id);
  }
  return [...used].sort((a, b) => a - b);
}

function isFrozen(name: string, frozenLayers: number): boolean {
  const [group, layer] = name.split('.');
  return group === 'embeddings' ? frozenLayers > 0 : group === 'layers' && Number(layer) < frozenLayers;
}

export async function createLuar(recipe: LuarRecipe, context: NetworkContext): Promise<Network> {
  const { frozenLayers, trainTokens, pooling, episodeAttention } = recipe;
  const start = await startingPoint(recipe, context);
  const { layers, positions, positionOffset } = start.config;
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
    keptWords:
      recipe.keptWords === undefined
        ? start.keptWords
        : await frequentWords(recipe.keptWords, recipe.minSpeakers, context),
  };
  const tokenizer = await loadTokenizer(start.tokenizerJson, settings.keptWords);
  tokenizer.checkFits(start.config.vocabularySize);
  const words = new TableRows(
    start.weights['embeddings.words'],
    await usedTokens(tokenizer, trainTokens, context),
  );
  const places = new TableRows(
    start.weights['embeddings.positions'],
    range(trainTokens).map((place) => positionOffset + place),
  );
  const wholeTables = (weights: Weights): Weights => ({
    ...weights,
    'embeddings.words': words.putBack(weights['embeddings.words']),
    'embeddings.positions': places.putBack(weights['embeddings.positions']),
  });
  const encode = (utterance: string): number[] =>
    tokenizer.encode(utterance, trainTokens).map((id) => words.placeOf(id));

  return {
    dimension: settings.embeddingSize ?? pooledSize(start.config, pooling),
    initialWeights: {
      ...start.weights,
      'embeddings.words': words.take(),
      'embeddings.positions': places.take(),
    },
    rateFactor: (name) => (isFrozen(name, frozenLayers) ? 0 : 1),
    prepare: (transcripts, draw) => {
      const episodes = drawEpisodes(transcripts, recipe, draw);
      const width = draw ? recipe.episodeLength : Math.max(...episodes.map(({ length }) => length));
      return packEpisodes(episodes, encode, { rowLength: trainTokens, width });
    },
    forward: (pass) => luarForward(pass, settings),
    store: (trained) => luarPart(settings, wholeTables(trained), start.tokenizerJson),
  };
}
