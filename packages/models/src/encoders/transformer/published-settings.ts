// Reads a published encoder's JSON files: its architecture, its token limit and its own way of pooling.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, checkSettings, readSettingsFile } from '@parlance/core';
import { z } from 'zod';
import { FAMILIES } from './families.js';
import type { TransformerSettings } from './settings.js';

const MODEL_TYPES = Object.keys(FAMILIES) as (keyof typeof FAMILIES)[];

const architectureSchema = z.object({
  model_type: z.enum(MODEL_TYPES, {
    error: ({ input }) =>
      `${JSON.stringify(input)} is not supported: Parlance runs ${MODEL_TYPES.join(', ')}`,
  }),
  num_attention_heads: z.int().optional(),
  layer_norm_eps: z.number().optional(),
  pad_token_id: z.int().nullish(),
  hidden_dropout_prob: z.number().optional(),
  attention_probs_dropout_prob: z.number().optional(),
  hidden_act: z.literal('gelu').optional(),
  // DistilBERT's names for four of those.
  n_heads: z.int().optional(),
  dropout: z.number().optional(),
  attention_dropout: z.number().optional(),
  activation: z.literal('gelu').optional(),
  position_embedding_type: z.literal('absolute').nullish(),
  is_decoder: z.literal(false).optional(),
  use_memory_efficient_attention: z
    .literal(false, 'must be false: it splits the episode attention into heads, which is another function')
    .optional(),
});
const configSchema = architectureSchema.extend({ backbone_config: architectureSchema.nullish() });

export type Architecture = z.output<typeof architectureSchema> & { isLuar: boolean };
export type PublishedPooling = Pick<TransformerSettings, 'tokenPooling' | 'unitLength' | 'prompt'> & {
  maxTokens?: number;
  /** Whether the prompt's tokens count in the pooling. */
  poolsPrompt: boolean;
  lowercase: boolean;
};

const defaultPromptSchema = z
  .object({
    prompts: z.record(z.string(), z.string().nullable()).nullish(),
    default_prompt_name: z.string().nullish(),
  })
  .refine(({ prompts, default_prompt_name: name }) => !name || Object.hasOwn(prompts ?? {}, name), {
    path: ['default_prompt_name'],
    error: 'is not among the prompts',
  })
  .transform(({ prompts, default_prompt_name: name }) => name && prompts![name]);

const LEGACY_MODES = {
  pooling_mode_cls_token: 'cls',
  pooling_mode_max_tokens: 'max',
  pooling_mode_mean_tokens: 'mean',
};

export async function readArchitecture(folder: string): Promise<Architecture> {
  const { backbone_config: nested, ...config } = await readJson(join(folder, 'config.json'), configSchema);
  return { ...config, ...nested, isLuar: config.model_type === 'LUAR' };
}

/** What sentence-transformers would do with the folder; without its files, the mean over tokens. */
export async function readPooling(folder: string): Promise<PublishedPooling> {
  const optional = async <Schema extends z.ZodType>(
    file: string,
    schema: Schema,
  ): Promise<z.output<Schema> | undefined> =>
    existsSync(join(folder, file)) ? readJson(join(folder, file), schema) : undefined;
  const sentence = await optional(
    'sentence_bert_config.json',
    z.object({ max_seq_length: z.int().nullish(), do_lower_case: z.boolean().optional() }),
  );
  const tokenizer = await optional(
    'tokenizer_config.json',
    z.object({ model_max_length: z.number().nullish() }),
  );
  const prompt = await optional('config_sentence_transformers.json', defaultPromptSchema);
  const modules = await optional(
    'modules.json',
    z.array(z.object({ type: z.string(), path: z.string().regex(/^\w*$/) })),
  );

  const pooling: PublishedPooling = {
    tokenPooling: 'mean',
    unitLength: false,
    poolsPrompt: true,
    ...(prompt && { prompt }),
    maxTokens: sentence?.max_seq_length ?? tokenizer?.model_max_length ?? undefined,
    lowercase: sentence?.do_lower_case ?? false,
  };
  for (const { type, path } of modules ?? []) {
    if (type.endsWith('.Normalize')) pooling.unitLength = true;
    else if (type.endsWith('.Pooling'))
      Object.assign(pooling, await readTokenPooling(join(folder, path, 'config.json')));
    else if (!type.endsWith('.Transformer')) {
      throw new InputError(
        `${join(folder, 'modules.json')}: the module ${type} is not supported, only Transformer, Pooling and Normalize.`,
      );
    }
  }
  return pooling;
}

async function readTokenPooling(
  path: string,
): Promise<Pick<PublishedPooling, 'tokenPooling' | 'poolsPrompt'>> {
  const config = await readJson(
    path,
    z.looseObject({
      pooling_mode: z.union([z.string(), z.array(z.string())]).nullish(),
      include_prompt: z.boolean().default(true),
    }),
  );
  const flags = Object.keys(config).filter((key) => key.startsWith('pooling_mode_') && config[key] === true);
  const legacy = flags.map((flag) => LEGACY_MODES[flag as keyof typeof LEGACY_MODES] ?? flag);
  const modes = [config.pooling_mode ?? legacy].flat().join(' and ') || 'mean';
  if (modes === 'mean' || modes === 'cls' || modes === 'max')
    return { tokenPooling: modes, poolsPrompt: config.include_prompt };
  throw new InputError(`${path}: pooling by ${modes} is not supported, only one of mean, cls and max.`);
}

async function readJson<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
  return checkSettings(schema, await readSettingsFile(path), path);
}
