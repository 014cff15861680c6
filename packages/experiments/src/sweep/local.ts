// The local executor: a pool of child processes that share this machine's cores or GPUs.
import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { EnvironmentError, InputError, range } from '@parlance/core';
import { collectSweep } from './collect.js';
import { type Sweep, forgetFailures, readResults } from './folder.js';
import { refuseChangedInputs } from './plan.js';
import { rungsSoFar } from './standings.js';
import type { SweepStatus } from './status.js';
import { type SweepRunOptions, trainRung } from './run.js';

export interface LocalOptions extends SweepRunOptions {
  /** Runs at a time: by default one, or as many as the GPUs allow. */
  jobs?: number;
}

/** Runs every run that has no result, failed ones included, and writes the leaderboard. */
export async function runSweepLocally(sweep: Sweep, options: LocalOptions): Promise<SweepStatus> {
  const gpus = options.device === 'gpu' ? await visibleGpus() : [];
  const shares = shareMachine({ ...options, cores: availableParallelism(), gpus });
  await refuseChangedInputs(sweep.plan);
  await forgetFailures(sweep);
  await collectSweep(sweep, options);
  try {
    for (const rung of sweep.plan.rungs.keys()) {
      const { runs = [], due = [] } = rungsSoFar(sweep.plan, await readResults(sweep)).at(rung) ?? {};
      const task = sweep.plan.rungs.length > 1 ? `rung ${rung}` : 'trials';
      let done = runs.length - due.length;
      options.onProgress?.({ task, done, total: runs.length });
      const queues = shares.map(async (share) => {
        for (let run = due.shift(); run; run = due.shift()) {
          await trainRung(sweep, run, rung, { ...options, ...share });
          options.onProgress?.({ task, done: ++done, total: runs.length });
        }
      });
      // No child outlives an error.
      await Promise.allSettled(queues);
      await Promise.all(queues);
    }
  } catch (error) {
    await collectSweep(sweep, { ...options, isStopped: true }).catch(() => undefined);
    throw error;
  }
  return collectSweep(sweep, options);
}

/** What each job gets. It does not grow as the queue empties, because the thread count decides the last bits. */
export function shareMachine(machine: {
  cores: number;
  gpus: readonly string[];
  jobs?: number;
  workers?: number;
  threads?: number;
}): Pick<SweepRunOptions, 'threads' | 'env'>[] {
  const {
    cores,
    gpus,
    workers = 1,
    jobs = Math.max(1, Math.floor(gpus.length / workers)),
    threads = Math.max(1, Math.floor(cores / jobs / workers)),
  } = machine;
  if (gpus.length > 0 && gpus.length < workers)
    throw new InputError(
      `Each of a trial's ${workers} workers needs a GPU of its own, and this machine shows ${gpus.length}.`,
    );
  return range(jobs).map((job) => {
    if (gpus.length === 0) return { threads };
    // TensorFlow otherwise takes all of a GPU's memory at once.
    const sharing = jobs * workers > gpus.length ? { TF_FORCE_GPU_ALLOW_GROWTH: 'true' } : {};
    const own = range(workers).map((worker) => gpus[(job * workers + worker) % gpus.length]);
    return { threads, env: { CUDA_VISIBLE_DEVICES: own.join(), ...sharing } };
  });
}

async function visibleGpus(): Promise<string[]> {
  const query = ['--query-gpu=uuid', '--format=csv,noheader'];
  const list =
    process.env.CUDA_VISIBLE_DEVICES ??
    (await promisify(execFile)('nvidia-smi', query).then(
      ({ stdout }) => stdout,
      () => '',
    ));
  const gpus = list.split(/[,\s]+/).filter((gpu) => gpu !== '' && gpu !== '-1');
  if (gpus.length === 0)
    throw new EnvironmentError('No GPU is visible. Run `parlance doctor`, or pass --device cpu.');
  return gpus;
}
