// Shares one run among several workers. A worker is one process on one device.
import { randomUUID } from 'node:crypto';
import { EnvironmentError, InputError } from '@parlance/core';
import { gpuStatus, installTensorFlow, requireGpu } from '@parlance/engine';
import { type FitOptions, checkWholeNumber } from '../data/context.js';
import type { Team } from '../neural/fit.js';
import { type Recipe, isNeuralRecipe } from '../recipes/schema.js';
import { follow } from './follower.js';
import { LOOPBACK, MAX_WORKERS, type Place, launchedPlace } from './place.js';
import { Leader } from './team.js';

export interface WorkerOptions {
  /**
   * The processes that share each batch of a neural encoder: 1 by default. They are started here with `workerCommand`,
   * unless a launcher such as `srun` has started them. `auto` is as many as a launcher started, or else 1.
   */
  workers?: number | 'auto';
  /** A command that calls `train` with the same corpus and options, such as `[process.execPath, 'my-script.js']`. */
  workerCommand?: readonly string[];
}

/** What the first worker adds to the options of fitting. It is empty for a run with one worker. */
export interface Teamwork extends Pick<FitOptions, 'signal' | 'threads'> {
  team?: Team;
}

type Options = WorkerOptions & FitOptions & { out: string };

/** Runs `lead` on the first worker. The others help it, and then get its result with their own rank as `worker`. */
export async function withWorkers<Result extends { worker?: number }>(
  recipe: Recipe,
  options: Options,
  lead: (teamwork: Teamwork) => Promise<Result>,
): Promise<Result> {
  const place = await placeOf(recipe, options);
  if (!place) return lead({});
  if (place.rank > 0) {
    const done = await follow(place, options);
    return done ? { ...(done.result as Result), worker: place.rank } : lead({});
  }
  const team = new Leader(place, options);
  try {
    const isShared = await team.gather();
    if (isShared) options.onMessage?.(`Training with ${place.size} workers.`);
    const result = await lead(isShared ? { team, signal: team.signal, threads: team.threads } : {});
    await team.dismiss(isShared ? { result } : undefined);
    return result;
  } catch (error) {
    await team.dismiss({ error });
    throw error;
  }
}

async function placeOf(recipe: Recipe, options: Options): Promise<Place | undefined> {
  const { workers = 1, device = 'cpu' } = options;
  if (workers !== 'auto') checkWholeNumber('number of workers', workers, 1);
  if (workers === 1) return undefined;
  checkWholeNumber('number of threads', options.threads, 1);
  const launched = await launchedPlace();
  if (workers === 'auto' && !launched) return undefined;
  if (!launched && !isNeuralRecipe(recipe)) {
    options.onWarning?.(`${recipe.name} trains no neural encoder, so it is fitted by one worker.`);
    return undefined;
  }
  if (process.platform !== 'linux') throw new EnvironmentError('Several workers need Linux.');
  if (launched) {
    if (workers === 'auto' || workers === launched.size) return launched;
    throw new InputError(
      `--workers is ${workers}, but ${launched.size} tasks were started. Leave it out: each task is one worker.`,
    );
  }
  const size = workers as number;
  if (size > MAX_WORKERS) throw new InputError(`A run can have at most ${MAX_WORKERS} workers, not ${size}.`);
  if (!options.workerCommand?.length)
    throw new InputError('To start several workers, give workerCommand too.');
  if (device === 'gpu') requireCards(size);
  await installTensorFlow(device, options);
  return { rank: 0, size, leader: { host: LOOPBACK, port: 0 }, key: randomUUID(), launcher: 'parlance' };
}

function requireCards(workers: number): void {
  requireGpu();
  const { length } = gpuStatus().cards;
  if (length < workers)
    throw new InputError(
      `Each worker needs a card of its own, and ${length} ${length === 1 ? 'is' : 'are'} visible. Lower --workers from ${workers}.`,
    );
}
