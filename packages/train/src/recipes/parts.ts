// The kinds of encoder and scorer that a recipe can name.
import { charactersShape, compressionShape, pretrainedEncoderSchema } from '@parlance/models';
import { z } from 'zod';
import { mlpShape } from '../scorers/mlp.js';
import { stylometricEncoderSchema } from '../counting/stylometric.js';
import { tfidfEncoderSchema } from '../counting/tfidf.js';
import { twoCovarianceSchema } from '../scorers/two-covariance.js';
import { neuralEncoderSchemas } from '../neural/index.js';

const maxTrials = (limit: number): z.ZodDefault<z.ZodInt> =>
  z.int().min(2).default(limit).describe('The most training trials. More are sampled down.');

export const encoderSchema = z.discriminatedUnion('kind', [
  stylometricEncoderSchema,
  tfidfEncoderSchema,
  z.strictObject({ kind: z.literal('characters'), ...charactersShape }),
  pretrainedEncoderSchema,
  z.strictObject({
    kind: z.literal('model'),
    source: z.string().min(1).describe('The model or run folder whose encoder is used, frozen.'),
  }),
  ...neuralEncoderSchemas,
]);

export const scorerSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.enum(['cosine', 'distance', 'bayes']) }),
  twoCovarianceSchema,
  z.strictObject({
    kind: z.literal('mlp'),
    ...mlpShape,
    level: z
      .enum(['base', 'hard', 'harder', 'all'])
      .default('base')
      .describe('The level of the training trials.'),
    maxTrials: maxTrials(20_000),
  }),
  z.strictObject({ kind: z.literal('compression'), ...compressionShape, maxTrials: maxTrials(2000) }),
]);

export type EncoderSettings = z.output<typeof encoderSchema>;
export type ScorerSettings = z.output<typeof scorerSchema>;
export type NeuralEncoderSettings = z.output<(typeof neuralEncoderSchemas)[number]>;

export function isNeuralEncoder(encoder: EncoderSettings | undefined): encoder is NeuralEncoderSettings {
  return neuralEncoderSchemas.some(({ shape }) => shape.kind.safeParse(encoder?.kind).success);
}
