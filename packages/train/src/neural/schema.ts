// The parts of a recipe that only neural encoders use.
import type { Normalisation } from '@parlance/data';
import { EXECUTION_MODES, PRECISIONS } from '@parlance/engine';
import { NETWORKS } from '@parlance/models/internal';
import { z } from 'zod';
import { pluginPartSchema, schemasOf } from '../parts.js';
import { augmentSchema } from './augment.js';
import { lossesSchema } from './losses/index.js';
import { optimiserSchema } from './optimiser.js';
import { samplerSchema } from './samplers.js';

const count = z.int().min(1);

const trainingSchema = z
  .strictObject({
    epochs: z.int().min(0).default(35),
    /** Score the dev trials after every this many epochs, and after the last. */
    evaluateEvery: count.default(1),
    /** Stop after this many epochs without a better dev AUC. */
    patience: count.optional(),
    /** Documents in one pass. A larger batch is split, with gradient caching. */
    chunkSize: count.multipleOf(2).optional(),
    precision: z.enum(['auto', ...PRECISIONS]).default('auto'),
    /** `auto` is `xla` on a GPU and `compiled` on a processor. */
    mode: z.enum(['auto', ...EXECUTION_MODES]).default('auto'),
    /** The longest time without a checkpoint. One is also saved after each epoch. */
    checkpointSeconds: z.number().min(0).default(300),
    /** Weights of the encoder that are not trained. A name also stands for the weights under it. */
    freeze: z.array(z.string().min(1)).optional(),
    /** Crops and re-cuts the texts of each batch. */
    augment: augmentSchema.optional(),
  })
  .prefault({});

export const networkSchemas = [...schemasOf(NETWORKS), pluginPartSchema] as const;

export const neuralRecipeShape = {
  sampler: samplerSchema,
  losses: lossesSchema,
  optimiser: optimiserSchema,
  training: trainingSchema,
  /** Files whose default export is a `Plugin`. */
  plugins: z.array(z.string()).default([]),
};

export interface NeuralRecipe extends z.output<z.ZodObject<typeof neuralRecipeShape>> {
  encoder: z.output<(typeof networkSchemas)[number]>;
  scorer?: { kind: string };
  normalisation?: Normalisation;
}
