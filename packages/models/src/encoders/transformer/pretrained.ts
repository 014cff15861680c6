// The encoder kind 'pretrained': a published transformer, used as it is.
import { checkSettings } from '@parlance/core';
import { z } from 'zod';
import type { StoredPart } from '../../parts.js';
import { type Backbone, backboneFrom, withFirstLayers } from './backbone.js';
import { readPublished } from './published.js';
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

export type PretrainedSettings = Omit<z.input<typeof pretrainedEncoderSchema>, 'kind'>;

interface PublishedModel {
  name: string;
  trimming: { skipUtterances: number };
  normalisation: 'none';
  encoder: StoredPart;
  scorer: StoredPart;
}

/** `encoder` is that of the model `source`. */
export function pretrainedPart(
  encoder: StoredPart | undefined,
  { source, maxTokens, layers, pooling = 'published' }: PretrainedSettings,
): StoredPart {
  const whole = backboneFrom(encoder, source);
  const backbone = withFirstLayers(whole, layers ?? whole.config.layers);
  return partOf({ ...backbone, ...POOLINGS[pooling], maxTokens: maxTokens ?? backbone.maxTokens }, source);
}

/** A published encoder as a whole model: no trimming, the cosine as its score, and no calibration. */
export async function readPublishedModel(folder: string, source: string): Promise<PublishedModel> {
  const backbone = await readPublished(folder, source);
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
