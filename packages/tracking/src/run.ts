// Opens a run folder for writing: new, resumed or replaced, and by one process at a time.
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  InputError,
  type TaskOptions,
  codeOf,
  messageOf,
  readSettingsFile,
  tryLock,
  writeSettingsFile,
} from '@parlance/core';
import { describeChanges } from './flatten.js';
import { MetricLog } from './metric-log.js';
import { startMirror } from './mlflow/mirror.js';
import { newRecord } from './provenance.js';
import { RUN_FILES, type RunRecord, hasRecord, readRecord, unlessDamaged, writeRecord } from './record.js';
import { sampleSystem } from './system-metrics.js';

/** What a run is given. Resuming needs the same recipe, seed and corpus. */
export interface RunOptions extends TaskOptions {
  /** The resolved recipe: plain data, with every default filled in. */
  recipe: object;
  seed: number;
  corpusHash: string;
  /** What the exact bits depend on: device, precision and threads. */
  environment?: RunRecord['environment'];
  /** Versions to record beside Parlance's and Node's, such as TensorFlow's. */
  versions?: Record<string, string>;
  /** Continue the run in the folder, or start one if there is none. */
  resume?: boolean;
  /** Replace the run in the folder. Files that the run did not write are kept. */
  force?: boolean;
  /** Send the finished model to MLflow. */
  logModel?: boolean;
  /** Make the finished model a version of this registered model. Implies `logModel`. */
  register?: string;
}

/** End every run with one of `finish`, `pause` and `fail`, which release its lock. */
export interface Run {
  readonly folder: string;
  readonly checkpointFolder: string;
  readonly modelFolder: string;
  /** The record as it was found, if the run is being resumed. */
  readonly previous: RunRecord | undefined;
  /** Writes at once and never waits for a server. A metric that already has a value at `step` keeps it. */
  readonly logMetrics: (step: number, values: Readonly<Record<string, number>>) => void;
  finish(summary: Record<string, number>): Promise<void>;
  /** Ends a run that was asked to stop early and can be resumed. */
  pause(summary: Record<string, number>): Promise<void>;
  /** Records the error, or that the run was stopped if its signal was aborted. Never throws. */
  fail(error: unknown): Promise<void>;
}

/** What a killed process can leave behind: lock files and unfinished atomic writes. */
const LEFTOVER = /^\.lock|^\..+\.tmp(\.previous)?$/;

/** Starts, resumes or replaces the run in `folder`, and mirrors it if `MLFLOW_TRACKING_URI` is set. */
export async function openRun(folder: string, options: RunOptions): Promise<Run> {
  if (options.resume && options.force) {
    throw new InputError('--resume continues a run and --force replaces it. Pass one of them.');
  }
  await refuseForeignFolder(folder);
  const lock = await tryLock(join(folder, RUN_FILES.lock));
  if (!lock)
    throw new InputError(
      `Another process is writing ${folder}. Wait for it to end, or choose another --out.`,
    );
  try {
    const previous = await takeOver(folder, options);
    const record = await recordToStart(folder, previous, options);
    await writeRecord(folder, record);
    await writeSettingsFile(join(folder, RUN_FILES.recipe), record.recipe);
    const log = await MetricLog.open(join(folder, RUN_FILES.metrics));
    const stopSampling = await sampleSystem(folder);
    const mirror = startMirror(folder, options);

    let hasEnded = false;
    const end = async (outcome: Partial<RunRecord>): Promise<void> => {
      if (hasEnded) return;
      hasEnded = true;
      stopSampling();
      try {
        await writeRecord(folder, { ...record, ...outcome, endedAt: new Date().toISOString() });
      } finally {
        await mirror?.close(outcome.status === 'stopped');
        await lock.release();
      }
    };
    return {
      folder,
      checkpointFolder: join(folder, RUN_FILES.checkpoints),
      modelFolder: join(folder, RUN_FILES.model),
      previous,
      logMetrics: (step, values) => log.append(step, values),
      finish: (summary) => end({ status: 'finished', summary }),
      pause: (summary) => end({ status: 'paused', summary }),
      fail: (error) =>
        end(options.signal?.aborted ? { status: 'stopped' } : { status: 'failed', error: messageOf(error) })
          // The caller is about to report the first error, which matters more.
          .catch(() => undefined),
    };
  } catch (error) {
    await lock.release();
    throw error;
  }
}

async function refuseForeignFolder(folder: string): Promise<void> {
  const entries = await readdir(folder).catch((error: unknown) => {
    if (!existsSync(folder)) return [];
    throw codeOf(error) === 'ENOTDIR'
      ? new InputError(`${folder} is a file. Name a folder for the run.`)
      : error;
  });
  if (!hasRecord(folder) && entries.some((name) => !LEFTOVER.test(name))) {
    throw new InputError(
      `${folder} holds files and is not a run, so not even --force writes there. Choose a new or empty folder.`,
    );
  }
}

/** Returns the record of the run to resume, if any. Clears a run that is to be replaced. */
async function takeOver(folder: string, options: RunOptions): Promise<RunRecord | undefined> {
  if (!hasRecord(folder)) return undefined;
  const previous = (await readRecord(folder).catch(unlessDamaged)) ?? (await rebuildRecord(folder, options));
  if (previous.kind !== 'train')
    throw new InputError(`${folder} holds a ${previous.kind}. Choose another folder.`);
  if (!options.resume && !options.force) {
    throw new InputError(
      `${folder} already holds a run. Pass --resume to continue it, or --force to replace it.`,
    );
  }
  if (options.resume) refuseChanges(folder, previous, options);
  const doomed = (await readdir(folder)).filter((name) => LEFTOVER.test(name) && !name.startsWith('.lock'));
  if (options.force) {
    // First, so that a kill part of the way through leaves no "finished" run without its model.
    await writeRecord(folder, { ...previous, status: 'stopped' });
    const { checkpoints, model, metrics, system, mirror } = RUN_FILES;
    doomed.push(checkpoints, model, metrics, system, mirror);
  }
  for (const name of doomed) await rm(join(folder, name), { recursive: true, force: true });
  return options.resume ? previous : undefined;
}

/** What can be known of a run whose run.json is damaged. Its recipe is also in recipe.yaml. */
async function rebuildRecord(folder: string, options: RunOptions): Promise<RunRecord> {
  const [path, recipePath] = [join(folder, RUN_FILES.record), join(folder, RUN_FILES.recipe)];
  const others = (await readdir(folder)).filter((name) => name !== RUN_FILES.record && !LEFTOVER.test(name));
  // --force deletes a run's files, so it must be sure that they are a run's.
  if (others.length > 0 && !others.includes(RUN_FILES.recipe)) {
    throw new InputError(`${path} is damaged, and ${folder} is not a training run. Choose another folder.`);
  }
  const record = await recordToStart(folder, undefined, options);
  if (!options.resume || others.length === 0) return record;
  const recipe = await readSettingsFile(recipePath).catch(() => undefined);
  if (typeof recipe !== 'object' || recipe === null) {
    throw new InputError(`${path} and ${recipePath} are both damaged. Pass --force to start the run again.`);
  }
  options.onWarning?.(
    `${path} is damaged, so nothing shows that the seed and the corpus are those that the run started with. ` +
      'If they may not be, start it again with --force.',
  );
  return { ...record, recipe: { ...recipe } };
}

function refuseChanges(folder: string, previous: RunRecord, options: RunOptions): void {
  const changes = describeChanges(previous.recipe, options.recipe);
  if (previous.seed !== options.seed)
    changes.push(`the seed was ${previous.seed} and is now ${options.seed}`);
  if (previous.corpusHash !== options.corpusHash) {
    const [old, current] = [previous.corpusHash, options.corpusHash].map((hash) => hash?.slice(0, 12));
    changes.push(`the corpus has changed (its hash was ${old} and is now ${current})`);
  }
  if (changes.length > 0) {
    throw new InputError(
      `Cannot resume ${folder}: ${changes.join('; ')}. Undo the change, or start a new run with another --out.`,
    );
  }
}

async function recordToStart(
  folder: string,
  previous: RunRecord | undefined,
  options: RunOptions,
): Promise<RunRecord> {
  const { seed, corpusHash, environment = {}, versions = {} } = options;
  const register = options.register ?? previous?.register;
  const logModel = Boolean(options.logModel || previous?.logModel || register);
  if (!previous) {
    const recipe = { ...options.recipe };
    const artifacts = [RUN_FILES.recipe];
    return newRecord(folder, {
      kind: 'train',
      recipe,
      seed,
      corpusHash,
      environment,
      versions,
      artifacts,
      logModel,
      register,
    });
  }
  const changes = describeChanges(previous.environment, environment);
  if (changes.length > 0 && previous.status !== 'finished') {
    options.onWarning?.(`${changes.join('; ')}, so the weights may differ slightly from an unbroken run's.`);
  }
  const resumes = [
    ...previous.resumes,
    { at: new Date().toISOString(), previousEnvironment: previous.environment },
  ];
  return {
    ...previous,
    status: 'running',
    endedAt: undefined,
    error: undefined,
    environment,
    resumes,
    logModel,
    register,
  };
}
