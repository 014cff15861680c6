// Fits, trains or fetches the encoder that a recipe names.
import { join } from 'node:path';
import { InputError } from '@parlance/core';
import { type Corpus, openCorpus } from '@parlance/data';
import { type StoredModel, type StoredPart, readModel, storePublishedEncoder } from '@parlance/models';
import { fitNeuralEncoder } from '../neural/index.js';
import { type EncoderSettings, isNeuralEncoder } from '../recipes/parts.js';
import type { NeuralSettings, Recipe } from '../recipes/schema.js';
import type { FitContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { fitStylometricEncoder } from '../counting/stylometric.js';
import { fitTfidfEncoder } from '../counting/tfidf.js';

export interface FittedEncoder {
  encoder: StoredPart;
  /** The scorer that was trained with it, if any. */
  bayes?: StoredPart;
  /** The model that the encoder was taken from. */
  parent?: StoredModel;
  metrics?: Record<string, number>;
  paused?: boolean;
}

export async function fitEncoder(
  recipe: Recipe,
  settings: EncoderSettings,
  context: FitContext,
): Promise<FittedEncoder> {
  const corpus = normalised(context.corpus, recipe.normalisation);
  if (isNeuralEncoder(settings)) {
    const options = { ...context, corpus, devTrials: context.dev.trials };
    return fitNeuralEncoder({ ...(recipe as NeuralSettings), encoder: settings }, options);
  }
  switch (settings.kind) {
    case 'stylometric':
      return { encoder: await fitStylometricEncoder(settings, corpus, context) };
    case 'tfidf': {
      const other = settings.corpus === undefined ? undefined : await openCorpus(settings.corpus);
      try {
        const source = other ? normalised(other, recipe.normalisation) : corpus;
        return { encoder: await fitTfidfEncoder(settings, source, trainingRows(source), context) };
      } finally {
        await other?.close();
      }
    }
    case 'characters':
      return {
        encoder: {
          kind: 'characters',
          settings: { maxCharacters: settings.maxCharacters },
          weights: {},
          files: {},
        },
      };
    case 'pretrained':
      return { encoder: await storePublishedEncoder(settings, context) };
    case 'model': {
      const parent = await readModel(settings.source, context);
      if (!parent.encoder) {
        throw new InputError(
          `${settings.source} is a fusion. Name one of its members, such as ${join('members', '1')} inside it.`,
        );
      }
      return { encoder: parent.encoder, parent };
    }
  }
}

function trainingRows(corpus: Corpus): number[] {
  return corpus.entries.some(({ split }) => split) ? corpus.rowsIn('train') : [...corpus.entries.keys()];
}
