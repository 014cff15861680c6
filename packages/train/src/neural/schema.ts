// The parts of a recipe that only neural encoders use.
import { pairSamplerSchema, speakerSamplerSchema } from '@parlance/data';
import { EXECUTION_MODES, PRECISIONS } from '@parlance/engine';
import { z } from 'zod';
import { lossesSchema } from './losses/index.js';
import { adhominemSchema } from './networks/adhominem/schema.js';
import { luarSchema } from './networks/luar/schema.js';
import { pluginEncoderSchema } from './networks/plugin.js';
import { optimiserSchema } from './optimiser.js';
import { pluginReferenceShape } from './plugins.js';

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
  })
  .prefault({});

const samplerSchema = z
  .discriminatedUnion('kind', [
    pairSamplerSchema,
    speakerSamplerSchema,
    z.strictObject({ kind: z.literal('plugin'), ...pluginReferenceShape }),
  ])
  .prefault({ kind: 'pairs' });

export const neuralEncoderSchemas = [adhominemSchema, luarSchema, pluginEncoderSchema] as const;

export const neuralRecipeShape = {
  sampler: samplerSchema,
  losses: lossesSchema,
  optimiser: optimiserSchema,
  training: trainingSchema,
  /** Files whose default export is a `Plugin`. */
  plugins: z.array(z.string()).default([]),
};

export interface NeuralRecipe extends z.output<z.ZodObject<typeof neuralRecipeShape>> {
  encoder: z.output<(typeof neuralEncoderSchemas)[number]>;
  scorer?: { kind: string };
}
