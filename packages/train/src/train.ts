// Fits a recipe into a run folder.
import { availableParallelism } from 'node:os';
import { createHash } from 'node:crypto';
import { TENSORFLOW_VERSION, fastestPrecision } from '@parlance/engine';
import { saveModel } from '@parlance/models';
import { isModelFolder } from '@parlance/models/internal';
import { type Run, type RunOptions, openRun } from '@parlance/tracking';
import { type FitContext, type FitOptions, checkWholeNumber, prepareContext } from './data/context.js';
import { fitRecipe } from './fit/fit-model.js';
import { type Recipe, isNeuralRecipe } from './recipes/schema.js';
import { builtInsDigest, recipeToResume } from './resume.js';
import { recordSplits, recordedSplits } from './splits-file.js';
import { type Teamwork, type WorkerOptions, withWorkers } from './workers/index.js';

/** The options of `fitModel`, and the run folder to write. */
export interface TrainOptions
  extends
    Omit<FitOptions, 'checkpointFolder'>,
    WorkerOptions,
    Pick<RunOptions, 'resume' | 'force' | 'logModel' | 'register'> {
  /** The run folder. */
  out: string;
  /** Pause a neural recipe once it has trained this many epochs in all. `resume` continues it. */
  stopAfterEpoch?: number;
}

/** Where a run is, whether it has finished, and its figures on dev. */
export interface TrainResult {
  folder: string;
  status: 'finished' | 'paused';
  /** `dev/auc`, the mean over levels, ranks runs. */
  metrics: Record<string, number>;
  /** Absent from a paused run. */
  modelFolder?: string;
  /** This process's rank, if it only helped worker 0, whose result this is. */
  worker?: number;
}

/**
 * Fits on the train split, selects and calibrates on dev, and never reads test.
 *
 * @example
 * const corpus = await openCorpus('calls.arrow');
 * const { metrics } = await train(await loadRecipe('speech'), { corpus, out: 'runs/speech' });
 */
export async function train(asked: Recipe, options: TrainOptions): Promise<TrainResult> {
  checkWholeNumber('epoch to stop after', options.stopAfterEpoch, 1);
  return withWorkers(asked, options, (teamwork) => trainAsWriter(asked, options, teamwork));
}

async function trainAsWriter(asked: Recipe, options: TrainOptions, teamwork: Teamwork): Promise<TrainResult> {
  const { recipe, recorded } = options.resume
    ? await recipeToResume(options.out, asked, options)
    : { recipe: asked, recorded: asked };
  const splits = options.resume ? await recordedSplits(options.out, options.corpus) : undefined;
  const context = await prepareContext({ ...options, ...teamwork }, splits);
  const { environment, versions } = environmentOf(recipe, context);
  const run = await openRun(options.out, {
    ...options,
    recipe: { ...recorded, ...trialDigests(options) },
    seed: context.seed,
    corpusHash: context.corpusHash,
    environment,
    versions: { ...versions, recipes: builtInsDigest() },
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

function environmentOf(recipe: Recipe, options: FitContext): Pick<RunOptions, 'environment' | 'versions'> {
  const { device = 'cpu', threads = availableParallelism() } = options;
  if (!isNeuralRecipe(recipe)) return { environment: { device, threads, precision: 'float32' } };
  const asked = recipe.training?.precision ?? 'auto';
  const precision = asked === 'auto' ? fastestPrecision(device) : asked;
  return {
    environment: { device, threads, precision, workers: options.team?.group.size },
    versions: { tensorflow: TENSORFLOW_VERSION },
  };
}
