// AdHominem's recipe settings. The defaults are the paper's.
import { z } from 'zod';
import { adhominemShape } from './settings.js';

const rate = (value: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).lt(1).default(value);

export const adhominemSchema = z
  .strictObject({
    kind: z.literal('adhominem'),
    ...adhominemShape,
    /** Vocabulary sizes. Rarer entries become the unknown token, which masks the topic. */
    words: z.int().min(0).default(5000),
    characters: z.int().min(0).default(300),
    /** How many speakers must use a vocabulary entry. */
    minSpeakers: z.int().min(1).default(3),
    /** Shorter documents are not trained on. They can still be scored. */
    minTokens: z.int().min(0).default(100),
    /** Train on this many randomly placed windows of each document, in place of all of them in order. */
    randomWindows: z.int().min(1).max(4096).optional(),
    /** A fastText .vec file (optionally gzipped) that gives the word table its first values. */
    wordVectors: z.string().optional(),
    trainWordVectors: z.boolean().default(true),
    /** `glorot` scales each layer's first weights to its size, and learns much sooner than the paper's ranges. */
    initialisation: z.enum(['paper', 'glorot']).default('paper'),
    dropout: z
      .strictObject({
        characters: rate(0.2),
        words: rate(0),
        lstm: rate(0.1),
        attention: rate(0.1),
        metric: rate(0.2),
      })
      .prefault({}),
  })
  .refine(({ hopLength, windowLength }) => hopLength <= windowLength, {
    path: ['hopLength'],
    error: 'must not exceed windowLength, or tokens between windows would be skipped',
  });

export type AdhominemRecipe = z.output<typeof adhominemSchema>;
