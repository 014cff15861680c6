// Trains one rung of one run as a child `parlance train`, and records its score or its failure.
import { spawn } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { type TaskOptions, waitForLock, writeSettingsFile } from '@parlance/core';
import type { Device } from '@parlance/engine';
import { readRun } from '@parlance/tracking';
import { type Sweep, type RunResult, isTraining, pathsOf, readResult, writeResult } from './folder.js';
import { type SweepRun, describeSettings } from './plan.js';
import { scoreIn } from './standings.js';

const POLL_MS = 250;

export interface SweepRunOptions extends TaskOptions {
  /** How to start the CLI, such as `['npx', 'parlance']`. */
  command: readonly string[];
  device?: Device;
  /** The processes that share each run's batches. */
  workers?: number;
  /** For each worker. */
  threads?: number;
  /** Send each finished run's model to MLflow. */
  logModel?: boolean;
  /** Variables to add for the child. */
  env?: NodeJS.ProcessEnv;
}

/** Does nothing if the run has its score for this rung. A failure is returned, not thrown. */
export async function trainRung(
  sweep: Sweep,
  run: SweepRun,
  rung: number,
  options: SweepRunOptions,
): Promise<RunResult> {
  const paths = pathsOf(sweep, run);
  const lock = await waitForLock(paths.lock, options);
  try {
    const before = await readResult(sweep, run);
    // Fewer scores than rungs passed: it failed earlier, and its point went on with its other seeds.
    if (scoreIn(rung, before) !== undefined || before.scores.length < rung) return before;

    const { metric, points } = sweep.plan;
    await writeSettingsFile(paths.recipe, points[run.point].recipe);
    let failure: string | undefined;
    do {
      // A sweep that was killed leaves its children training. Let them finish.
      while (await isTraining(paths.run)) await setTimeout(POLL_MS, undefined, { signal: options.signal });
      failure = await train(sweep, run, rung, options);
    } while (failure !== undefined && (await isTraining(paths.run)));

    const result =
      failure === undefined ? await withScore(before, paths.run, metric) : { ...before, failure };
    await writeResult(sweep, run, result);
    const name = `trial ${run.index} (${describeSettings(points[run.point].settings)}, seed ${run.seed})`;
    const until = result.isFinished ? '' : ` after epoch ${sweep.plan.rungs[rung].untilEpoch}`;
    if (result.failure === undefined)
      options.onMessage?.(`${name}: ${metric} ${result.scores[rung].toFixed(4)}${until}`);
    else options.onWarning?.(`${name} failed: ${result.failure} Its log is ${paths.log}`);
    return result;
  } finally {
    await lock.release();
  }
}

async function withScore({ scores }: RunResult, run: string, metric: string): Promise<RunResult> {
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
  run: SweepRun,
  rung: number,
  options: SweepRunOptions,
): Promise<string | undefined> {
  const paths = pathsOf(sweep, run);
  const flags = {
    corpus: sweep.plan.corpus,
    'dev-trials': sweep.plan.devTrials,
    out: paths.run,
    seed: run.seed,
    device: options.device,
    threads: options.threads,
    workers: options.workers,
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
      // Under srun each task trains other runs, so the child must not look for its workers among them.
      env: { ...process.env, ...options.env, SLURM_STEP_NODELIST: undefined },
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
