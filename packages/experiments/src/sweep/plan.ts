// A plan fixes everything that decides a sweep's results. Every executor runs the same plan.
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { InputError, type TaskOptions, reportProgress } from '@parlance/core';
import { openCorpus, readTrials } from '@parlance/data';
import { isLowerBetter } from '@parlance/tracking';
import { isNeuralRecipe, loadRecipe } from '@parlance/train';
import { builtInsDigest } from '@parlance/train/internal';
import { z } from 'zod';
import { type SweepConfig, slurmSchema } from './config.js';
import { type Assignments, expandPoints } from './points.js';

const plainData = z.record(z.string(), z.unknown());

export const planSchema = z.object({
  /** The search as it was asked for, to show in MLflow. */
  search: plainData,
  corpus: z.string(),
  corpusHash: z.string(),
  devTrials: z.string().optional(),
  devTrialsHash: z.string().optional(),
  metric: z.string(),
  lowerIsBetter: z.boolean(),
  seeds: z.array(z.number()),
  /** What each point varies, and its whole resolved recipe. */
  points: z.array(z.object({ settings: plainData, recipe: plainData })),
  /** How many points train in each rung, and up to which epoch. The last rung trains to the end. */
  rungs: z.array(z.object({ points: z.number(), untilEpoch: z.number().optional() })),
  /** Names the built-in recipes that the points were resolved against. */
  builtIns: z.string().optional(),
  /** Kept so that the folder alone can be submitted again. It decides no result. */
  slurm: slurmSchema.prefault({}),
});

/** All that a sweep will train: its points, seeds and rungs. */
export type SweepPlan = z.output<typeof planSchema>;

/** One point with one seed. Output, flags and stored files call it a trial, which elsewhere is a pair of documents. */
export interface SweepRun {
  index: number;
  point: number;
  seed: number;
}

export function runsOf(plan: SweepPlan, points: Iterable<number> = plan.points.keys()): SweepRun[] {
  return [...points].flatMap((point) =>
    plan.seeds.map((seed, at) => ({ index: point * plan.seeds.length + at, point, seed })),
  );
}

export function variedKeys(plan: SweepPlan): string[] {
  return [...new Set(plan.points.flatMap((point) => Object.keys(point.settings)))];
}

export function formatSetting(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** A point's settings as one line of `key=value`. */
export function describeSettings(settings: Assignments): string {
  return (
    Object.entries(settings)
      .map(([key, value]) => `${key}=${formatSetting(value)}`)
      .join(' ') || 'the recipe as it is'
  );
}

export interface PlanOptions extends TaskOptions {
  /** Lines such as `training.epochs=3` for every run, as `train --set` takes them. */
  set?: readonly string[];
}

/** Resolves and checks every point's recipe, and writes nothing. */
export async function planSweep(config: SweepConfig, options: PlanOptions = {}): Promise<SweepPlan> {
  const { recipe, set, grid, random, seeds, halving, metric, slurm } = config;
  const space = expandPoints(config);
  const distinct = new Map<string, SweepPlan['points'][number]>();
  for (const [done, settings] of space.entries()) {
    await reportProgress(options, { task: 'checking recipes', done, total: space.length });
    const resolved = await resolveRecipe(config, settings, options.set ?? []);
    const identity = JSON.stringify(resolved);
    if (!distinct.has(identity)) distinct.set(identity, { settings, recipe: resolved });
  }
  const points = [...distinct.values()];
  if (points.length < space.length) {
    options.onWarning?.(
      `Left out ${space.length - points.length} of ${space.length} points: their recipes repeat another's.`,
    );
  }
  if (!config.corpus) throw new InputError('Name the corpus: pass --corpus, or add `corpus:` to the sweep.');
  const inputs = { corpus: resolve(config.corpus), devTrials: config.devTrials && resolve(config.devTrials) };
  return {
    search: {
      recipe,
      set,
      commandLine: options.set,
      points: config.points,
      grid,
      random,
      seeds,
      halving,
      metric,
    },
    ...inputs,
    ...(await hashesOf(inputs)),
    metric,
    lowerIsBetter: isLowerBetter(metric),
    seeds,
    points,
    rungs: planRungs(points.length, halving),
    builtIns: builtInsDigest(),
    slurm,
  };
}

/** Runs on different data could not be compared. */
export async function refuseChangedInputs(plan: SweepPlan): Promise<void> {
  const { corpusHash, devTrialsHash } = await hashesOf(plan);
  if (corpusHash === plan.corpusHash && devTrialsHash === plan.devTrialsHash) return;
  const path = corpusHash === plan.corpusHash ? plan.devTrials : plan.corpus;
  throw new InputError(`${path} has changed since the sweep was planned. Restore it, or start a new sweep.`);
}

async function hashesOf(
  inputs: Pick<SweepPlan, 'corpus' | 'devTrials'>,
): Promise<Pick<SweepPlan, 'corpusHash' | 'devTrialsHash'>> {
  const trials = inputs.devTrials ? await readTrials(inputs.devTrials) : undefined;
  const devTrialsHash = trials && createHash('sha256').update(JSON.stringify(trials)).digest('hex');
  const corpus = await openCorpus(inputs.corpus);
  try {
    return { corpusHash: corpus.hash(), devTrialsHash };
  } finally {
    await corpus.close();
  }
}

async function resolveRecipe(
  config: SweepConfig,
  settings: Assignments,
  lines: readonly string[],
): Promise<Record<string, unknown>> {
  const overlaps = (a: string, b: string): boolean =>
    `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
  const fixed = Object.keys(settings).find((key) =>
    lines.some((line) => overlaps(key, line.split('=')[0].trim())),
  );
  if (fixed)
    throw new InputError(`The sweep varies ${fixed}, so --set cannot change it. Edit the sweep file.`);
  try {
    // In two steps, because paths in the file start from its folder, and those in `lines` from the current one.
    const own = await loadRecipe(config.recipe, {
      set: { ...config.set, ...settings },
      relativeTo: config.folder,
    });
    const recipe = await loadRecipe(own, { set: lines });
    const lastStop = config.halving?.epochs.at(-1);
    if (lastStop !== undefined && !isNeuralRecipe(recipe)) {
      throw new InputError('halving needs a recipe that trains in epochs. Remove it.');
    }
    if (lastStop !== undefined && recipe.training && lastStop >= recipe.training.epochs) {
      throw new InputError(
        `halving.epochs must stay below training.epochs, which is ${recipe.training.epochs}.`,
      );
    }
    return JSON.parse(JSON.stringify(recipe)) as Record<string, unknown>;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`The sweep cannot try ${describeSettings(settings)}. ${error.message}`);
  }
}

function planRungs(points: number, halving: SweepConfig['halving']): SweepPlan['rungs'] {
  const rungs: SweepPlan['rungs'] = [];
  for (const untilEpoch of halving?.epochs ?? []) {
    rungs.push({ points, untilEpoch });
    points = Math.max(1, Math.round(points * (halving?.keep ?? 1)));
  }
  return [...rungs, { points }];
}
