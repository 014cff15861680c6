// The encoders that are not trained in epochs: how each is fitted or fetched. The networks are in `@parlance/models`.
import { InputError } from '@parlance/core';
import { type Corpus, type Normalisation, openCorpus } from '@parlance/data';
import { type StoredModel, type StoredPart, readModel } from '@parlance/models';
import { charactersShape, pretrainedEncoderSchema, pretrainedPart } from '@parlance/models/internal';
import { z } from 'zod';
import { fitStylometricEncoder, stylometricEncoderSchema } from '../counting/stylometric.js';
import { fitTfidfEncoder, tfidfEncoderSchema } from '../counting/tfidf.js';
import type { FitContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { sampleSpeakers } from '../data/vocabulary.js';

export interface MadeEncoder {
  encoder: StoredPart;
  /** The model whose encoder is used as it is. */
  parent?: StoredModel;
  /** Every model that the encoder owes anything to, `parent` included. Their speakers count as seen. */
  parents?: StoredModel[];
  /** Speakers of other corpora whose texts it was fitted on. */
  speakers?: string[];
}

export interface EncoderFitter<Settings> {
  /** The settings that name files. */
  paths?: readonly string[];
  /** The scorer of a recipe that names none. By default, the cosine. */
  scorer?: string;
  /** The context's corpus is normalised already. */
  fit(
    settings: Settings,
    context: FitContext,
    normalisation: Normalisation,
  ): MadeEncoder | Promise<MadeEncoder>;
}

function encoder<Schema extends z.ZodType>(
  settings: Schema,
  fitter: EncoderFitter<z.output<Schema>>,
): EncoderFitter<z.output<Schema>> & { settings: Schema } {
  return { settings, ...fitter };
}

export const FITTED_ENCODERS = {
  stylometric: encoder(stylometricEncoderSchema, {
    fit: async (settings, context) => ({
      encoder: await fitStylometricEncoder(settings, context.corpus, context),
    }),
  }),
  tfidf: encoder(tfidfEncoderSchema, {
    paths: ['corpus'],
    async fit(settings, context, normalisation) {
      const other = settings.corpus === undefined ? undefined : await openCorpus(settings.corpus);
      try {
        const source = other ? normalised(other, normalisation) : context.corpus;
        const rows = sampleSpeakers(source, trainingRows(source), Infinity);
        return {
          encoder: await fitTfidfEncoder(settings, source, rows, context),
          speakers: other && [...new Set(rows.flatMap((row) => other.entries[row].speaker ?? []))],
        };
      } finally {
        await other?.close();
      }
    },
  }),
  characters: encoder(z.strictObject({ kind: z.literal('characters'), ...charactersShape }), {
    scorer: 'compression',
    fit: ({ kind, ...settings }) => ({ encoder: { kind, settings, weights: {}, files: {} } }),
  }),
  pretrained: encoder(pretrainedEncoderSchema, {
    paths: ['source'],
    async fit(settings, context) {
      const source = await readModel(settings.source, context);
      return { encoder: pretrainedPart(source.encoder, settings), parents: [source] };
    },
  }),
  model: encoder(
    z.strictObject({
      kind: z.literal('model'),
      source: z.string().min(1).describe('The model or run folder whose encoder is used, frozen.'),
    }),
    {
      paths: ['source'],
      async fit({ source }, context) {
        const parent = await readModel(source, context);
        if (parent.encoder) return { encoder: parent.encoder, parent, parents: [parent] };
        throw new InputError(`${source} is a fusion. Name one of its members, such as members/1 inside it.`);
      },
    },
  ),
};

function trainingRows(corpus: Corpus): number[] {
  return corpus.entries.some(({ split }) => split) ? corpus.rowsIn('train') : [...corpus.entries.keys()];
}
