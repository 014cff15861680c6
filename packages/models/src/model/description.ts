// What model.json says about a model besides its parts, and the whole model as plain data.
import { NORMALISATIONS, trimmingSchema } from '@parlance/data';
import { z } from 'zod';
import type { StoredPart } from '../parts.js';

const count = z.int().nonnegative();
const share = z.number().min(0).max(1);
const spread = z.object({ low: z.number(), median: z.number(), high: z.number() });

/** llr = scale × score + offset. */
const calibrationSchema = z.object({
  kind: z.literal('linear'),
  scale: z.number(),
  offset: z.number(),
  /** The prior of "same speaker" at which the fit was weighted, and at which `probability` is stated. */
  prior: z.number().gt(0).lt(1),
  /** The distinct trials behind the fit. Negatives are counted by what their two sides share. */
  positives: count,
  negatives: z.object({ unrelated: count, sameTopic: count, sameConversation: count }),
  speakers: count,
  corpusHash: z.string(),
  /** Cllr on those trials, each scored by a fit that saw neither of its speakers. Absent if there are too few. */
  crossFittedCllr: z.number().optional(),
});

/** How a score becomes a PAN answer in [0, 1], where exactly 0.5 means "no answer". */
const answerRuleSchema = z.discriminatedUnion('kind', [
  /** The probability at even odds, or 0.5 if it is less than `radius` away. */
  z.object({ kind: z.literal('band'), radius: z.number().min(0).max(0.5) }),
  /** PAN's rescaling of a cosine: no answer between `low` and `high`. */
  z.object({ kind: z.literal('rescale'), low: z.number().gt(0), high: z.number().lt(1) }),
]);

/** `low` and `high` are the 5th and 95th percentiles over documents. */
const textStatisticsSchema = z.object({
  words: spread,
  utterances: spread,
  wordsPerUtterance: spread,
  /** The share of a document's words that are among `commonWords`. */
  coverage: spread,
  /** The shares of documents that hold a capital letter, and sentence punctuation. */
  cased: share,
  punctuated: share,
  commonWords: z.array(z.string()),
});

const trainingSchema = z.object({
  recipe: z.record(z.string(), z.unknown()),
  seed: z.number(),
  corpusHash: z.string(),
  documents: count,
  /** Salted hashes of the speakers that the model was fitted on (`train`), and selected or calibrated on (`dev`). */
  speakers: z.object({ salt: z.string(), train: z.array(z.string()), dev: z.array(z.string()) }),
  text: textStatisticsSchema,
  metrics: z.record(z.string(), z.number()),
});

export const descriptionSchema = z.object({
  name: z.string(),
  trimming: trimmingSchema,
  normalisation: z.enum(NORMALISATIONS),
  calibration: calibrationSchema.optional(),
  answers: answerRuleSchema.optional(),
  /** Absent from a published encoder that is used as it is. */
  training: trainingSchema.optional(),
});

export type Calibration = z.output<typeof calibrationSchema>;
export type AnswerRule = z.output<typeof answerRuleSchema>;
export type TextStatistics = z.output<typeof textStatisticsSchema>;
export type TrainingRecord = z.output<typeof trainingSchema>;
export type ModelDescription = z.output<typeof descriptionSchema>;

/** A model as plain data. It has an encoder, or members and a scorer of kind `fusion`. */
export interface StoredModel extends ModelDescription {
  encoder?: StoredPart;
  members?: StoredModel[];
  scorer: StoredPart;
}
