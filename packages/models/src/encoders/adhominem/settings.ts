// The settings that a trained AdHominem needs to turn text into vectors. The defaults are the paper's.
import { z } from 'zod';

const size = (value: number): z.ZodDefault<z.ZodInt> => z.int().min(1).max(4096).default(value);

export const adhominemShape = {
  /** Tokens in a window, without the topic prefix. */
  windowLength: size(30),
  /** Tokens from the start of one window to the start of the next. */
  hopLength: size(26),
  /** A longer document is cut after this many windows. */
  maxWindows: size(210),
  /** Takes the place of `maxWindows` when the model is used, so that it can read more than it was trained on. */
  readWindows: z.int().min(1).max(65_536).optional(),
  charactersPerWord: size(15),
  characterSize: size(10),
  characterFilters: size(30),
  filterWidth: size(4),
  wordSize: size(300),
  /** Per direction. */
  wordHidden: size(50),
  windowHidden: size(50),
  vectorSize: size(60),
  /** Start each window with a token that names the document's topic. */
  topicPrefix: z.boolean().default(false),
  /** Hide the spelling of words outside the vocabulary too, which makes topic masking complete. */
  maskUnknownSpelling: z.boolean().default(false),
};

export const adhominemSettingsSchema = z.object(adhominemShape);
export type AdhominemSettings = z.output<typeof adhominemSettingsSchema>;
