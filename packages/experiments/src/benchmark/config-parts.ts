// The settings that the speech benchmark and the PAN pipeline share.
import { BOOTSTRAP_METHODS } from '@parlance/eval';
import { isNamedModel } from '@parlance/models/internal';
import { z } from 'zod';

/** Turns a path as a config file has it into one that works from the current folder. */
export type Locate = (path: string) => string;

const MAX_ENTRIES = 100;
const NAME = /^[a-z][a-z0-9-]{0,39}$/;

/** Entries by name. Names go into --set, file names and MLflow's keys. */
export function named<Entry extends z.ZodType>(entry: Entry): z.ZodRecord<z.ZodString, Entry> {
  const error =
    'a name is a lower-case letter, then up to 39 letters, digits or hyphens. "label" takes any text';
  return z
    .record(z.string().regex(NAME), entry, {
      error: ({ code }) => (code === 'invalid_key' ? error : undefined),
    })
    .refine((entries) => Object.keys(entries).length > 0, 'name at least one')
    .refine((entries) => Object.keys(entries).length <= MAX_ENTRIES, `name at most ${MAX_ENTRIES}`);
}

export function pathSchema(
  locate: Locate,
  isPath: (text: string) => boolean = () => true,
): z.ZodType<string> {
  return z
    .string()
    .min(1)
    .transform((text) => (isPath(text) ? locate(text) : text));
}

/** One path or several, such as Fisher's two parts. */
export function pathsSchema(locate: Locate): z.ZodType<string[]> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(pathSchema(locate)).min(1),
  );
}

export const modelShape = (locate: Locate) =>
  ({
    label: z.string().min(1).optional(),
    /** Anything that `--model` takes. It takes the place of `recipe`. */
    model: pathSchema(locate, (text) => !isNamedModel(text)).optional(),
    recipe: pathSchema(locate, (text) => /\.(ya?ml|json)$|\//.test(text)).optional(),
    /** Changes to the recipe, by dotted key. */
    set: z.record(z.string(), z.unknown()).default({}),
    /** The corpus on which a TF-IDF recipe counts its terms, instead of the training split. */
    fitOn: pathSchema(locate).optional(),
    /** The files behind a trained model's plugin encoder. */
    plugins: z.array(pathSchema(locate)).default([]),
    /** If the model cannot be downloaded, the benchmark goes on without it. */
    optional: z.boolean().default(false),
    /** For a row with neither model nor recipe: what the user must supply. */
    needs: z.string().optional(),
  }) as const;

export const commonShape = (locate: Locate) =>
  ({
    title: z.string().default('Benchmark'),
    data: pathsSchema(locate).optional(),
    seed: z.int().min(0).default(0),
    precision: z.enum(['float32', 'int8']).default('float32'),
    statistics: z
      .strictObject({
        method: z.enum(BOOTSTRAP_METHODS).default('speakers'),
        resamples: z.int().min(0).max(100_000).default(1000),
        confidence: z.number().gt(0).lt(1).default(0.95),
      })
      .prefault({}),
  }) as const;

export type ModelEntry = z.output<z.ZodObject<ReturnType<typeof modelShape>>>;
export type CommonSettings = z.output<z.ZodObject<ReturnType<typeof commonShape>>>;

export function labelOf(entries: Record<string, { label?: string }>, name: string): string {
  return entries[name].label ?? name;
}
