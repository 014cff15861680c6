// A sweep's folder: the plan, and for each run a run, a log and a result. Any process can carry on from it.
import { existsSync } from 'node:fs';
import { readFile, readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  InputError,
  type TaskOptions,
  checkFormatVersion,
  checkSettings,
  isLocked,
  waitForLock,
  writeJsonAtomic,
} from '@parlance/core';
import { describeChanges, isRunFolder, readRun } from '@parlance/tracking';
import { continuedRecipe } from '@parlance/train/internal';
import { z } from 'zod';
import { type SweepPlan, type SweepRun, planSchema, runsOf } from './plan.js';

const VERSION = 1;
const CHANGES_SHOWN = 4;
const HASH_SHOWN = 16;

export const SWEEP_FILES = {
  runs: 'trials',
  recipes: 'recipes',
  logs: 'logs',
  results: 'results',
  slurm: 'slurm',
  leaderboard: 'leaderboard.json',
  table: 'leaderboard.csv',
  best: 'best.yaml',
  page: 'report.html',
  record: 'run.json',
  mirror: 'mlflow.json',
  // Last, so that a folder that was half cleared is still a sweep.
  plan: 'sweep.json',
} as const;

/** A sweep's folder, and the plan that it holds. */
export interface Sweep {
  folder: string;
  plan: SweepPlan;
}

const resultSchema = z.object({
  /** The metric at the end of each rung so far. */
  scores: z.array(z.number()),
  /** Training has ended, perhaps by early stopping, so the last score stands in all later rungs. */
  isFinished: z.boolean(),
  /** Why the next rung has no score. */
  failure: z.string().optional(),
});

export type RunResult = z.output<typeof resultSchema>;

export function pathsOf(
  { folder }: Sweep,
  run: SweepRun,
): Record<'run' | 'recipe' | 'log' | 'result' | 'lock', string> {
  const name = `trial-${String(run.index).padStart(3, '0')}`;
  return {
    run: join(folder, SWEEP_FILES.runs, name),
    recipe: join(folder, SWEEP_FILES.recipes, `${name}.yaml`),
    log: join(folder, SWEEP_FILES.logs, `${name}.log`),
    result: join(folder, SWEEP_FILES.results, `${name}.json`),
    lock: join(folder, SWEEP_FILES.results, `.${name}.lock`),
  };
}

/** Whether the folder holds a sweep's plan. */
export function isSweepFolder(folder: string): boolean {
  return existsSync(join(folder, SWEEP_FILES.plan));
}

/** Reads the sweep that a folder holds. */
export async function readSweep(folder: string): Promise<Sweep> {
  if (!isSweepFolder(folder))
    throw new InputError(
      `${folder} holds no sweep. Start one with \`parlance sweep CONFIG --out ${folder}\`.`,
    );
  return { folder: resolve(folder), plan: await readStored(join(folder, SWEEP_FILES.plan), planSchema) };
}

/** Starts the sweep, or continues the one in the folder if it has the same plan. `force` starts afresh. */
export async function openSweep(
  folder: string,
  asked: SweepPlan,
  { force = false, ...task }: TaskOptions & { force?: boolean } = {},
): Promise<Sweep> {
  const entries = existsSync(folder) ? await readdir(folder) : [];
  if (!isSweepFolder(folder) && entries.some((name) => !name.startsWith('.'))) {
    throw new InputError(
      `${folder} holds files and is not a sweep, so not even --force writes there. Choose a new or empty folder.`,
    );
  }
  return exclusively(folder, async () => {
    let plan = asked;
    if (isSweepFolder(folder) && force) {
      await clear((await readSweep(folder).catch(undefinedIfDamaged)) ?? { folder, plan });
    } else if (isSweepFolder(folder)) {
      const existing = await readSweep(folder);
      plan = await withRecordedRecipes(asked, existing.plan, task);
      refuseChanges(existing, plan);
    }
    await writeStored(join(folder, SWEEP_FILES.plan), plan);
    return { folder: resolve(folder), plan };
  });
}

/** After an upgrade, a point that the user has not changed keeps the recipe that its runs began with. */
async function withRecordedRecipes(
  asked: SweepPlan,
  recorded: SweepPlan,
  task: TaskOptions,
): Promise<SweepPlan> {
  const warnings = new Set<string>();
  const points: SweepPlan['points'] = [];
  for (const [index, point] of asked.points.entries()) {
    const old = recorded.points.at(index);
    const isUnchanged =
      old &&
      (isDeepStrictEqual(old.recipe, point.recipe) ||
        (await continuedRecipe(old.recipe, point.recipe, recorded.builtIns, {
          onWarning: (text) => warnings.add(text),
        })));
    points.push(isUnchanged ? old : point);
  }
  for (const text of warnings) task.onWarning?.(text);
  return { ...asked, points, builtIns: recorded.builtIns };
}

/** For short changes to the sweep as a whole, which many processes may attempt at once. */
export async function exclusively<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const lock = await waitForLock(join(folder, '.lock-sweep'));
  try {
    return await work();
  } finally {
    await lock.release();
  }
}

function refuseChanges({ folder, plan: before }: Sweep, after: SweepPlan): void {
  const decisive = ({ corpusHash, devTrialsHash, metric, seeds, rungs, points }: SweepPlan): object => ({
    'the corpus hash': corpusHash.slice(0, HASH_SHOWN),
    'the hash of the dev trials': devTrialsHash?.slice(0, HASH_SHOWN),
    metric,
    seeds,
    'the number of points': points.length,
    point: points.map((point) => point.recipe),
    rungs,
  });
  const changes = describeChanges(decisive(before), decisive(after));
  if (changes.length === 0) return;
  const more = changes.length > CHANGES_SHOWN ? '; and more' : '';
  throw new InputError(
    `${folder} holds another sweep: ${changes.slice(0, CHANGES_SHOWN).join('; ')}${more}. Choose another --out, or pass --force to replace it.`,
  );
}

async function clear(sweep: Sweep): Promise<void> {
  for (const run of runsOf(sweep.plan)) {
    if (await isRunning(sweep, run))
      throw new InputError(`Trial ${run.index} of ${sweep.folder} is running. Stop the sweep first.`);
  }
  // Results first: a run that lost its result trains again, but one that lost only its run would not.
  for (const name of [SWEEP_FILES.results, ...Object.values(SWEEP_FILES)]) {
    await rm(join(sweep.folder, name), { recursive: true, force: true });
  }
}

export async function isRunning(sweep: Sweep, run: SweepRun): Promise<boolean> {
  const paths = pathsOf(sweep, run);
  return (await isLocked(paths.lock)) || isTraining(paths.run);
}

/** True also for a training process that has outlived a killed sweep. */
export async function isTraining(run: string): Promise<boolean> {
  return isRunFolder(run) && (await readRun(run).catch(undefinedIfDamaged))?.status === 'running';
}

/** A damaged result counts as none. Training again then finds the run's checkpoints. */
export async function readResult(sweep: Sweep, run: SweepRun): Promise<RunResult> {
  const path = pathsOf(sweep, run).result;
  const stored = existsSync(path)
    ? await readStored(path, resultSchema).catch(undefinedIfDamaged)
    : undefined;
  return stored ?? { scores: [], isFinished: false };
}

/** By run index. */
export async function readResults(sweep: Sweep): Promise<RunResult[]> {
  const results: RunResult[] = [];
  for (const run of runsOf(sweep.plan)) results.push(await readResult(sweep, run));
  return results;
}

export async function writeResult(sweep: Sweep, run: SweepRun, result: RunResult): Promise<void> {
  await writeStored(pathsOf(sweep, run).result, result);
}

/** Makes failed runs due again. They carry on from their checkpoints. */
export async function forgetFailures(sweep: Sweep): Promise<void> {
  for (const run of runsOf(sweep.plan)) {
    const { failure, ...result } = await readResult(sweep, run);
    if (failure !== undefined) await writeResult(sweep, run, result);
  }
}

function undefinedIfDamaged(error: unknown): undefined {
  if (error instanceof InputError) return undefined;
  throw error;
}

export async function readStored<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  let stored: { version?: unknown } | null;
  try {
    stored = JSON.parse(await readFile(path, 'utf8')) as typeof stored;
  } catch (error) {
    throw error instanceof SyntaxError ? new InputError(`${path} is damaged: ${error.message}`) : error;
  }
  checkFormatVersion(path, stored?.version, VERSION);
  return checkSettings(schema, stored, path);
}

export async function writeStored(path: string, content: object): Promise<void> {
  await writeJsonAtomic(path, { version: VERSION, ...content });
}
