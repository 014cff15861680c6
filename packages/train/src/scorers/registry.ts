// The scorers that a recipe can name, and how each is fitted. `@parlance/models` loads them.
import { InputError } from '@parlance/core';
import { compressionShape, ratesShape } from '@parlance/models/internal';
import { z } from 'zod';
import { pluginPartSchema, schemasOf } from '../parts.js';
import { fitCompressionScorer } from './compression.js';
import type { ScorerFitter } from './definition.js';
import { fitMlpScorer, mlpShape } from './mlp.js';
import { fitTwoCovarianceScorer, twoCovarianceSchema } from './two-covariance.js';

const maxTrials = (limit: number): z.ZodDefault<z.ZodInt> =>
  z.int().min(2).default(limit).describe('The most training trials. More are sampled down.');

function scorer<Schema extends z.ZodType>(
  settings: Schema,
  fit?: ScorerFitter<z.output<Schema>>['fit'],
): ScorerFitter<z.output<Schema>> & { settings: Schema } {
  return { settings, fit };
}

export const SCORERS = {
  cosine: scorer(z.strictObject({ kind: z.literal('cosine') })),
  distance: scorer(z.strictObject({ kind: z.literal('distance') })),
  bayes: scorer(z.strictObject({ kind: z.literal('bayes') }), (_, { bayes }) => {
    if (bayes) return bayes;
    throw new InputError('The bayes scorer is trained by the bayes loss, which this recipe lacks.');
  }),
  'two-covariance': scorer(twoCovarianceSchema, (settings, context) => {
    if (settings.lengthShare > 0 && context.encoder.kind !== 'stylometric') {
      throw new InputError('scorer.lengthShare needs the stylometric encoder. Set it to 0.');
    }
    return fitTwoCovarianceScorer(context.speakerVectors(settings.maxDocuments), settings, context);
  }),
  rates: scorer(z.strictObject({ kind: z.literal('rates'), ...ratesShape }), ({ within, between }) => ({
    settings: { within, between },
  })),
  mlp: scorer(
    z.strictObject({
      kind: z.literal('mlp'),
      ...mlpShape,
      level: z
        .enum(['base', 'hard', 'harder', 'all'])
        .default('base')
        .describe('The level of the training trials.'),
      maxTrials: maxTrials(20_000),
    }),
    async (settings, context) => {
      const { vectors, trials } = await context.trials(settings.level, settings.maxTrials);
      return fitMlpScorer(vectors, trials, { ...context, ...settings });
    },
  ),
  compression: scorer(
    z.strictObject({ kind: z.literal('compression'), ...compressionShape, maxTrials: maxTrials(2000) }),
    async (settings, context) => {
      const { vectors, trials } = await context.trials('base', settings.maxTrials);
      return fitCompressionScorer(vectors, trials, settings, context);
    },
  ),
};

export const scorerSchema = z.discriminatedUnion('kind', [...schemasOf(SCORERS), pluginPartSchema]);
export type ScorerSettings = z.output<typeof scorerSchema> | { kind: 'cosine' | 'distance' | 'bayes' };
