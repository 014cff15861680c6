// The names in a model folder.
import { z } from 'zod';

export const MODEL_FILE = 'model.json';
export const WEIGHTS_FILE = 'weights.safetensors';
export const CARD_FILE = 'README.md';

const fileName = z
  .string()
  .regex(/^\w[\w.-]*$/, 'must be a plain file name')
  .refine((name) => ![MODEL_FILE, WEIGHTS_FILE, CARD_FILE, 'members'].includes(name), 'is a reserved name');

/** The text files that an encoder or a scorer may keep. */
export const partFilesSchema = z.array(fileName).max(64);
