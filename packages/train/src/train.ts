// Fits a recipe into a run folder.
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { createHash } from 'node:crypto';
import { writeJsonAtomic } from '@parlance/core';
import { type Corpus, SPLITS } from '@parlance/data';
import { TENSORFLOW_VERSION, fastestPrecision } from '@parlance/engine';
import { isModelFolder, saveModel } from '@parlance/models';
import { type Run, type RunOptions, openRun } from '@parlance/tracking';
import { type FitContext, type FitOptions, checkWholeNumber, prepareContext } from './data/context.js';
import { fitRecipe } from './fit/fit-model.js';
import { type Recipe, isNeuralRecipe } from './recipes/schema.js';

const SPLITS_FILE = 'splits.json';

export interface TrainOptions
  extends
    Omit<FitOptions, 'checkpointFolder'>,
    Pick<RunOptions, 'resume' | 'force' | 'logModel' | 'register'> {
  /** The run folder. */
  out: string;
  /** Pause a neural recipe once it has trained this many epochs in all. `resume` continues it. */
  stopAfterEpoch?: number;
}

export interface TrainResult {
  folder: string;
  status: 'finished' | 'paused';
  /** `dev/auc`, the mean over levels, ranks runs. */
  metrics: Record<string, number>;
  /** Absent from a paused run. */
  modelFolder?: string;
}

/**
 * Fits on the train split, selects and calibrates on dev, and never reads test.
 *
 * @example
 * const corpus = await openCorpus('calls.arrow');
 * const { metrics } = await train(await loadRecipe('speech'), { corpus, out: 'runs/speech' });
 */
export async function train(recipe: Recipe, options: TrainOptions): Promise<TrainResult> {
  checkWholeNumber('epoch to stop after', options.stopAfterEpoch, 1);
  const context = await prepareContext(options);
  const run = await openRun(options.out, {
    ...options,
    recipe: { ...recipe, ...trialDigests(options) },
    seed: context.seed,
    corpusHash: context.corpusHash,
    ...environmentOf(recipe, options),
  });
  try {
    const { folder, modelFolder, previous } = run;
    if (previous?.status === 'finished' && isModelFolder(modelFolder)) {
      options.onMessage?.(`${folder} is already finished.`);
      await run.finish(previous.summary);
      return { folder, status: 'finished', metrics: previous.summary, modelFolder };
    }
    await recordSplits(folder, options.corpus, context.corpus);
    return await fitInto(run, recipe, context);
  } catch (error) {
    await run.fail(error);
    throw error;
  }
}

async function fitInto(run: Run, recipe: Recipe, context: FitContext): Promise<TrainResult> {
  const { folder, modelFolder, checkpointFolder } = run;
  const logMetrics: FitContext['logMetrics'] = (values, step) => run.logMetrics(step, values);
  const { model, paused } = await fitRecipe(recipe, { ...context, checkpointFolder, logMetrics });
  const { metrics } = model.training!;
  if (paused) {
    await run.pause(metrics);
    return { folder, status: 'paused', metrics };
  }
  if (!isNeuralRecipe(recipe)) run.logMetrics(0, metrics);
  await saveModel(model, modelFolder, { force: true });
  await run.finish(metrics);
  return { folder, status: 'finished', metrics, modelFolder };
}

/** Recorded beside the recipe's keys, so that resuming with other trials is refused as any other change is. */
function trialDigests({ devTrials, trainTrials }: TrainOptions): { givenTrials?: Record<string, string> } {
  const digests = Object.entries({ dev: devTrials, train: trainTrials }).flatMap(
    ([split, trials]): [string, string][] => {
      if (!trials) return [];
      const rows = trials.map(({ level, left, right, same }) => [level, left, right, same]);
      return [[split, createHash('sha256').update(JSON.stringify(rows)).digest('hex').slice(0, 12)]];
    },
  );
  return digests.length > 0 ? { givenTrials: Object.fromEntries(digests) } : {};
}

function environmentOf(recipe: Recipe, options: TrainOptions): Pick<RunOptions, 'environment' | 'versions'> {
  const { device = 'cpu', threads = availableParallelism() } = options;
  if (!isNeuralRecipe(recipe)) return { environment: { device, threads, precision: 'float32' } };
  const asked = recipe.training?.precision ?? 'auto';
  const precision = asked === 'auto' ? fastestPrecision(device) : asked;
  return { environment: { device, threads, precision }, versions: { tensorflow: TENSORFLOW_VERSION } };
}

/** Lists the ids of each split, if the run had to make any. */
async function recordSplits(folder: string, given: Corpus, split: Corpus): Promise<void> {
  const path = join(folder, SPLITS_FILE);
  if (given.entries.every((entry, row) => entry.split === split.entries[row].split))
    return rm(path, { force: true });
  const ids = SPLITS.map((name) => [name, split.rowsIn(name).map((row) => split.entries[row].id)]);
  await writeJsonAtomic(path, { format: 'parlance-splits', version: 1, ...Object.fromEntries(ids) });
}
