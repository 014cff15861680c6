// The encoder kind 'pretrained': a published transformer, used as it is.
import { type TaskOptions, checkSettings } from '@parlance/core';
import { z } from 'zod';
import type { StoredModel } from '../../model/description.js';
import type { StoredPart } from '../../parts.js';
import { type Backbone, loadBackbone, readBackbone, withFirstLayers } from './backbone.js';
import { TOKENIZER_FILE, transformerSettingsSchema } from './settings.js';

export const pretrainedEncoderSchema = z.strictObject({
  kind: z.literal('pretrained'),
  source: z.string().min(1).describe('hf:owner/name, hf:owner/name@revision, or a folder'),
  maxTokens: z
    .int()
    .min(3)
    .optional()
    .describe("Tokens read of each utterance (default: the model's own limit)"),
  layers: z.int().min(1).optional().describe('Use only this many of the lowest layers (default: all)'),
  pooling: z
    .enum(['published', 'mean', 'weighted', 'luar'])
    .default('published')
    .describe(
      "The model's own pooling; the plain mean over tokens and utterances; that mean weighted by the square root of each utterance's length; or LUAR's episode attention and maximum",
    ),
});

const POOLINGS = {
  published: {},
  mean: { tokenPooling: 'mean', unitLength: false, episodeAttention: false, pooling: 'mean' },
  weighted: { tokenPooling: 'mean', unitLength: false, episodeAttention: false, pooling: 'weighted' },
  luar: { tokenPooling: 'mean', unitLength: false, episodeAttention: true, pooling: 'max' },
} as const;

export async function storePublishedEncoder(
  { source, maxTokens, layers, pooling = 'published' }: Omit<z.input<typeof pretrainedEncoderSchema>, 'kind'>,
  options: TaskOptions = {},
): Promise<StoredPart> {
  const whole = await loadBackbone(source, options);
  const backbone = withFirstLayers(whole, layers ?? whole.config.layers);
  return partOf({ ...backbone, ...POOLINGS[pooling], maxTokens: maxTokens ?? backbone.maxTokens }, source);
}

/** A published encoder as a whole model: no trimming, the cosine as its score, and no calibration. */
export async function readPublishedModel(folder: string, source: string): Promise<StoredModel> {
  const backbone = await readBackbone(folder, source);
  return {
    name: backbone.source?.split('@')[0] ?? source,
    trimming: { skipUtterances: 0 },
    normalisation: 'none',
    encoder: partOf(backbone, source),
    scorer: { kind: 'cosine', settings: {}, weights: {}, files: {} },
  };
}

function partOf({ weights, tokenizerJson, ...settings }: Backbone, source: string): StoredPart {
  return {
    kind: 'pretrained',
    settings: checkSettings(transformerSettingsSchema, settings, source),
    weights,
    files: { [TOKENIZER_FILE]: tokenizerJson },
  };
}
