// Runs one rung of one trial as a child `parlance train`, and records its score or its failure.
import { spawn } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { type TaskOptions, waitForLock, writeSettingsFile } from '@parlance/core';
import type { Device } from '@parlance/engine';
import { readRun } from '@parlance/tracking';
import { type Sweep, type TrialResult, isTraining, pathsOf, readResult, writeResult } from './folder.js';
import { type SweepTrial, describeSettings } from './plan.js';
import { scoreIn } from './standings.js';

const POLL_MS = 250;

export interface TrialOptions extends TaskOptions {
  /** How to start the CLI, such as `['npx', 'parlance']`. */
  command: readonly string[];
  device?: Device;
  /** For each trial. */
  threads?: number;
  /** Send each finished trial's model to MLflow. */
  logModel?: boolean;
  /** Variables to add for the child. */
  env?: NodeJS.ProcessEnv;
}

/** Does nothing if the trial has its score for this rung. A failure is returned, not thrown. */
export async function runTrial(
  sweep: Sweep,
  trial: SweepTrial,
  rung: number,
  options: TrialOptions,
): Promise<TrialResult> {
  const paths = pathsOf(sweep, trial);
  const lock = await waitForLock(paths.lock, options);
  try {
    const before = await readResult(sweep, trial);
    // Fewer scores than rungs passed: it failed earlier, and its point went on with its other seeds.
    if (scoreIn(rung, before) !== undefined || before.scores.length < rung) return before;

    const { metric, points } = sweep.plan;
    await writeSettingsFile(paths.recipe, points[trial.point].recipe);
    let failure: string | undefined;
    do {
      // A sweep that was killed leaves its children training. Let them finish.
      while (await isTraining(paths.run)) await setTimeout(POLL_MS, undefined, { signal: options.signal });
      failure = await train(sweep, trial, rung, options);
    } while (failure !== undefined && (await isTraining(paths.run)));

    const result =
      failure === undefined ? await withScore(before, paths.run, metric) : { ...before, failure };
    await writeResult(sweep, trial, result);
    const name = `trial ${trial.index} (${describeSettings(points[trial.point].settings)}, seed ${trial.seed})`;
    const until = result.isFinished ? '' : ` after epoch ${sweep.plan.rungs[rung].untilEpoch}`;
    if (result.failure === undefined)
      options.onMessage?.(`${name}: ${metric} ${result.scores[rung].toFixed(4)}${until}`);
    else options.onWarning?.(`${name} failed: ${result.failure} Its log is ${paths.log}`);
    return result;
  } finally {
    await lock.release();
  }
}

async function withScore({ scores }: TrialResult, run: string, metric: string): Promise<TrialResult> {
  const { summary, status } = await readRun(run);
  if (Number.isFinite(summary[metric]))
    return { scores: [...scores, summary[metric]], isFinished: status === 'finished' };
  return {
    scores,
    isFinished: false,
    failure: `It gave no ${metric}. It gave ${Object.keys(summary).join(', ')}.`,
  };
}

/** Returns why training failed, if it did. */
async function train(
  sweep: Sweep,
  trial: SweepTrial,
  rung: number,
  options: TrialOptions,
): Promise<string | undefined> {
  const paths = pathsOf(sweep, trial);
  const flags = {
    corpus: sweep.plan.corpus,
    'dev-trials': sweep.plan.devTrials,
    out: paths.run,
    seed: trial.seed,
    device: options.device,
    threads: options.threads,
    'stop-after-epoch': sweep.plan.rungs[rung].untilEpoch,
  };
  const [program, ...args] = [
    ...options.command,
    'train',
    paths.recipe,
    '--resume',
    ...(options.logModel ? ['--log-model'] : []),
    ...asFlags(flags),
  ];
  await mkdir(dirname(paths.log), { recursive: true });
  const log = await open(paths.log, 'a');
  try {
    const { size: start } = await log.stat();
    options.signal?.throwIfAborted();
    const child = spawn(program, args, {
      env: { ...process.env, ...options.env },
      stdio: ['ignore', log.fd, log.fd],
    });
    const stop = (): void => void child.kill('SIGTERM');
    options.signal?.addEventListener('abort', stop);
    // Waits through an abort too, while the child saves its checkpoint.
    await new Promise((resolve, reject) => child.on('exit', resolve).on('error', reject)).finally(() =>
      options.signal?.removeEventListener('abort', stop),
    );
    if (child.exitCode === 0) return undefined;
    options.signal?.throwIfAborted();
    if (child.signalCode) return `It was ended by ${child.signalCode}.`;
    const errors = (await text(createReadStream(paths.log, { start }))).match(/(?<=^error: ).*/gm);
    return errors?.at(-1) ?? `It exited with code ${child.exitCode}.`;
  } finally {
    await log.close();
  }
}

/** `--name=value` for each value that is set. */
export function asFlags(values: Record<string, string | number | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}=${value}`],
  );
}
