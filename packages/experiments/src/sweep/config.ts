// The sweep file: a recipe, the keys to vary, and how to rank the runs and where to train them.
import { dirname, resolve } from 'node:path';
import { checkSettings, range, readSettingsFile } from '@parlance/core';
import { z } from 'zod';

export const MAX_RUNS = 10_000;

const bounds = z
  .tuple([z.number(), z.number()])
  .refine(([low, high]) => low < high, 'give [low, high], low first');
const values = z.array(z.json()).min(1);
const assignments = z.record(z.string(), z.json());

const distributionSchema = z
  .strictObject({
    choice: values.optional(),
    uniform: bounds.optional(),
    logUniform: bounds.refine(([low]) => low > 0, 'both bounds must be above 0').optional(),
    /** Draw whole numbers, both bounds included. */
    integer: z.boolean().optional(),
  })
  .refine(
    ({ choice, uniform, logUniform }) => [choice, uniform, logUniform].filter(Boolean).length === 1,
    'give one of choice, uniform and logUniform',
  )
  .refine(
    ({ integer, uniform, logUniform }) => !integer || (uniform ?? logUniform)?.every(Number.isInteger),
    'integer needs a range with whole bounds',
  );

const seedList = z
  .array(z.int().min(0))
  .min(1)
  .refine((seeds) => new Set(seeds).size === seeds.length, 'a seed is listed twice');

const DEV_METRIC = /^dev\/(auc|cllr|(base|hard|harder|all)\/(auc|eer|cllr))$/;

const slurmText = z.union([z.string().min(1), z.number()]).transform(String);

export const slurmSchema = z.strictObject({
  partition: slurmText.optional(),
  account: slurmText.optional(),
  /** For each run: 1, or with a type, a100:1. */
  gpus: slurmText.optional(),
  memory: slurmText.optional(),
  time: slurmText.optional(),
  /** The most runs at a time. */
  jobs: z.int().min(1).optional(),
  /** More arguments for sbatch, such as --qos=low. */
  options: z.array(z.string()).default([]),
  /** Shell lines that run before each run, such as `module load cuda`. */
  setup: z.array(z.string()).default([]),
});

const sweepSchema = z.strictObject({
  recipe: z.union([z.string(), assignments], {
    error: 'name a built-in recipe or a file, or write the recipe here',
  }),
  corpus: z.string().optional(),
  devTrials: z.string().optional(),
  set: assignments.default({}),
  points: z.array(assignments).min(1).optional(),
  grid: z.record(z.string(), values).default({}),
  random: z
    .strictObject({
      samples: z.int().min(1).max(MAX_RUNS),
      seed: z.int().default(0),
      settings: z.record(z.string(), distributionSchema),
    })
    .optional(),
  seeds: z
    .union([seedList, z.int().min(1).max(MAX_RUNS)], {
      error: 'give a list of different seeds, or their number',
    })
    .transform((seeds) => (Array.isArray(seeds) ? seeds : range(seeds)))
    .default([0]),
  halving: z
    .strictObject({
      /** The epochs after which weak points are stopped. */
      epochs: z
        .array(z.int().min(1))
        .min(1)
        .refine(
          (epochs) => epochs.every((epoch, at) => at === 0 || epoch > epochs[at - 1]),
          'epochs must rise',
        ),
      keep: z.number().gt(0).lt(1).default(0.5),
    })
    .optional(),
  metric: z
    .string()
    .regex(
      DEV_METRIC,
      'trials are ranked on dev: name dev/auc, dev/cllr, or the auc, eer or cllr of a level, as in dev/hard/eer',
    )
    .default('dev/auc'),
  slurm: slurmSchema.prefault({}),
});

/** A checked sweep file. */
export interface SweepConfig extends z.output<typeof sweepSchema> {
  /** Where relative paths in the recipe and the settings start. */
  folder: string;
}

/** What each of a sweep's runs asks Slurm for. */
export type SlurmSettings = z.output<typeof slurmSchema>;
export type Distribution = z.output<typeof distributionSchema>;

/** Paths in the file start from its folder. */
export async function readSweepConfig(path: string): Promise<SweepConfig> {
  const config = checkSettings(sweepSchema, await readSettingsFile(path), path);
  const folder = resolve(dirname(path));
  const beside = (name: string | undefined): string | undefined => name && resolve(folder, name);
  return { ...config, folder, corpus: beside(config.corpus), devTrials: beside(config.devTrials) };
}
