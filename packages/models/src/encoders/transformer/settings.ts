// The stored settings of transformer encoders: the backbone's sizes, and how utterances become one vector.
import type { Weights } from '@parlance/engine';
import { z } from 'zod';
import type { StoredPart } from '../../parts.js';

export const TOKENIZER_FILE = 'tokenizer.json';

const size = (most: number): z.ZodInt => z.int().min(1).max(most);
const rate = z.number().min(0).lt(1);

/** A post-norm encoder with learnt positions and erf GELU: BERT, DistilBERT, RoBERTa or MPNet. */
export const backboneConfigSchema = z
  .object({
    layers: size(128),
    hidden: size(16_384),
    heads: size(256),
    intermediate: size(65_536),
    vocabularySize: size(10_000_000),
    /** Rows of the position table. */
    positions: size(100_000),
    /** The row of an utterance's first token: 0 in BERT, 2 in RoBERTa and MPNet. */
    positionOffset: z.int().min(0),
    /** Whether attention has MPNet's learnt bias for the distance between two tokens. */
    distanceBias: z.boolean().optional(),
    layerNormEpsilon: z.number().positive(),
    dropout: rate,
    attentionDropout: rate.default(0),
  })
  .refine(({ hidden, heads }) => hidden % heads === 0, 'the width must be a multiple of the number of heads');
export type BackboneConfig = z.output<typeof backboneConfigSchema>;

/**
 * `weighted` is the mean of the utterance vectors, each weighted by the square root of its token count, and never
 * with episode attention. `weighted+max` joins that with `max` times `JOINED_MAX_SCALE`, in this order.
 */
export const POOLINGS = ['max', 'mean', 'weighted', 'weighted+max'] as const;
/** Maxima vary more than means, and would drown them. */
export const JOINED_MAX_SCALE = 0.4;
export type Pooling = (typeof POOLINGS)[number];

/** The settings of stored parts of kind 'luar' and 'pretrained'. The defaults are LUAR's. */
export const transformerSettingsSchema = z
  .object({
    config: backboneConfigSchema,
    /** An utterance is cut to this many tokens, special ones included. */
    maxTokens: z.int().min(3),
    /** Put before every utterance, as sentence-transformers does with a default prompt. */
    prompt: z.string().optional(),
    /** This many tokens at the start are left out of the pooling, where the prompt is not to count. */
    unpooledTokens: z.int().min(1).optional(),
    /** From the tokens' last states to an utterance vector. */
    tokenPooling: z.enum(['mean', 'cls', 'max']).default('mean'),
    /** Whether each utterance vector is scaled to length 1. */
    unitLength: z.boolean().default(false),
    /** Whether the utterance vectors X become softmax(XXᵀ/√hidden)·X before `max` or `mean` pools them. */
    episodeAttention: z.boolean().default(true),
    /** From the utterance vectors to one vector. */
    pooling: z.enum(POOLINGS).default('max'),
    /** The output size of the linear head. Without it there is no head. */
    embeddingSize: size(16_384).optional(),
    /** If given, every other word becomes the mask token before the text is tokenised. */
    keptWords: z.array(z.string()).optional(),
    /** Where the backbone came from, for the record. */
    source: z.string().optional(),
  })
  .refine(({ maxTokens, config }) => maxTokens <= config.positions - config.positionOffset, {
    path: ['maxTokens'],
    message: 'the backbone has fewer positions than this',
  });
export type TransformerSettings = z.output<typeof transformerSettingsSchema>;

/** A trained LUAR encoder as the model folder stores it. */
export function luarPart(
  settings: z.input<typeof transformerSettingsSchema>,
  weights: Weights,
  tokenizerJson: string,
): StoredPart {
  return {
    kind: 'luar',
    settings: transformerSettingsSchema.parse(settings),
    weights,
    files: { [TOKENIZER_FILE]: tokenizerJson },
  };
}
