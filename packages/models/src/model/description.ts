// What model.json says about a model besides its parts, and the whole model as plain data.
import { NORMALISATIONS } from '@parlance/data';
import { trimmingSchema } from '@parlance/data/internal';
import { z } from 'zod';
import { breaksSchema } from '../calibration/breaks.js';
import { answerRuleSchema, calibrationSchema, familiarSchema } from '../calibration/schema.js';
import type { StoredPart } from '../parts.js';

const count = z.int().nonnegative();
const share = z.number().min(0).max(1);
const spread = z.object({ low: z.number(), median: z.number(), high: z.number() });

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

const speakersSchema = z.object({ salt: z.string(), train: z.array(z.string()), dev: z.array(z.string()) });

const trainingSchema = z.object({
  recipe: z.record(z.string(), z.unknown()),
  seed: z.number(),
  corpusHash: z.string(),
  documents: count,
  /** Salted hashes of the speakers that the model was fitted on (`train`), and selected or calibrated on (`dev`). */
  speakers: speakersSchema,
  /** The same for each model that this one owes anything to. */
  ancestors: z.array(speakersSchema).optional(),
  text: textStatisticsSchema,
  metrics: z.record(z.string(), z.number()),
});

export const descriptionSchema = z.object({
  name: z.string(),
  /** Markdown for the model card. */
  notes: z.string().optional(),
  trimming: trimmingSchema,
  normalisation: z.enum(NORMALISATIONS),
  calibration: calibrationSchema.optional(),
  answers: answerRuleSchema.optional(),
  /** A longer text is read in evenly spaced passages that add up to this, since no longer one was tested. */
  maxWords: z.int().min(1).optional(),
  /** The kinds of speech that the calibration holds for. */
  familiar: z.array(familiarSchema).min(1).max(64).optional(),
  /** Absent from a published encoder that is used as it is. */
  training: trainingSchema.optional(),
});

export const linesSchema = z.object({
  /** `scale` × the reader's score + `offset` is in the model's units. The score goes a `share` of the way there, up to `most`. */
  weighing: z.object({ scale: z.number(), offset: z.number(), share, most: z.number().positive() }),
  breaks: breaksSchema,
});

export type LineWeighing = z.output<typeof linesSchema>['weighing'];
export interface StoredLines extends z.output<typeof linesSchema> {
  /** It reads the lines. */
  model: StoredModel;
}

/** What the texts that a model was calibrated on looked like. */
export type TextStatistics = z.output<typeof textStatisticsSchema>;
/** What a model was trained on, and its figures on dev. */
export type TrainingRecord = z.output<typeof trainingSchema>;
export type ModelDescription = z.output<typeof descriptionSchema>;

/** A model as plain data. It has an encoder, or members and a scorer of kind `fusion`. */
export interface StoredModel extends ModelDescription {
  encoder?: StoredPart;
  members?: StoredModel[];
  scorer: StoredPart;
  /** Moves the score by how the two speakers begin and end their lines, where both texts are cut as in training. */
  lines?: StoredLines;
  /** Adds to the score for the habits of phrase that two texts share, and takes off what a shared subject explains. */
  phrases?: StoredPart;
}
