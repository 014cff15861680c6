// LUAR's recipe settings. The defaults are the paper's.
import { z } from 'zod';
import { POOLINGS } from '../settings.js';

const size = (most: number): z.ZodInt => z.int().min(1).max(most);
const tokens = z.int().min(3).max(4096);

const scratchSchema = z
  .strictObject({
    layers: size(128).default(2),
    hidden: size(4096).default(128),
    heads: size(256).default(4),
    intermediate: size(16_384).default(512),
    /** The most tokens, of which 260 are bytes and special tokens. */
    vocabulary: z.int().min(260).max(1_000_000).default(4000),
    lowercase: z.boolean().default(false),
  })
  .refine(({ hidden, heads }) => hidden % heads === 0, {
    path: ['hidden'],
    error: 'must be a multiple of heads',
  });

export const luarSchema = z.strictObject({
  kind: z.literal('luar'),
  /** `hf:owner/name`, a published or Parlance model's folder, or the sizes of a new transformer. */
  backbone: z
    .union([z.string(), scratchSchema])
    .default('hf:sentence-transformers/paraphrase-distilroberta-base-v1'),
  /** Keep only the backbone's first layers. */
  layers: size(128).optional(),
  /** Do not train the embeddings and this many lower layers. */
  frozenLayers: z.int().min(0).default(0),
  /** In place of the backbone's own rates. */
  dropout: z.number().min(0).lt(1).optional(),
  /** Utterances in a training episode. */
  episodeLength: z.int().min(1).max(1024).default(16),
  /** `beta` shortens each batch's episodes by a share drawn from Beta(3, 1). */
  episodeSize: z.enum(['beta', 'fixed']).default('beta'),
  /** `scattered` draws an episode's utterances from anywhere in the document. */
  episodeOrder: z.enum(['consecutive', 'scattered']).default('consecutive'),
  /** An utterance's tokens in training, and when the model is used. */
  trainTokens: tokens.default(32),
  maxTokens: tokens.default(512),
  pooling: z.enum(POOLINGS).default('max'),
  episodeAttention: z.boolean().default(true),
  /** The output size of the linear head. 0 leaves it out. */
  embeddingSize: z.int().min(0).max(16_384).default(512),
  /** Mask every word but this many of the most frequent, which hides the topic. */
  keptWords: z.int().min(0).optional(),
  /** How many speakers must use a kept word, or a word of a new vocabulary. */
  minSpeakers: z.int().min(1).default(3),
});

export type LuarRecipe = z.output<typeof luarSchema>;
