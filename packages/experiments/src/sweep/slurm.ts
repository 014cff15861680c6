// The Slurm executor: one job array for each rung, chained by dependencies, so nothing has to stay running.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import {
  EnvironmentError,
  InputError,
  type TaskOptions,
  codeOf,
  groupBy,
  range,
  writeFileAtomic,
} from '@parlance/core';
import { z } from 'zod';
import { recordSweep } from './collect.js';
import type { SlurmSettings } from './config.js';
import {
  SWEEP_FILES,
  type Sweep,
  exclusively,
  forgetFailures,
  readResults,
  readStored,
  writeStored,
} from './folder.js';
import { refuseChangedInputs } from './plan.js';
import { rungsSoFar } from './standings.js';
import { sweepStatus } from './status.js';
import { type SweepRunOptions, asFlags } from './run.js';

/** Slurm's default MaxArraySize allows task ids up to this. */
const ARRAY_SIZE = 1000;
const POLL_MS = { first: 1000, longest: 30_000 };

const submissionSchema = z.object({
  jobs: z.array(z.string()),
  /** The cluster that took the jobs, or null for the one that they were submitted on. Version 0.1.0 left it out. */
  cluster: z.string().nullable().optional(),
});

type Submission = z.output<typeof submissionSchema>;

/** A task of a sweep that Slurm still has. */
export interface SlurmTask {
  /** Such as 412_3. */
  id: string;
  state: string;
  reason: string;
}

/** Submits every run that has no result, failed ones included. Returns the ids of the job arrays. */
export async function submitSweep(
  sweep: Sweep,
  settings: SlurmSettings,
  options: SweepRunOptions,
): Promise<string[]> {
  const script = join(sweep.folder, SWEEP_FILES.slurm, 'trial.sh');
  const jobs: string[] = [];
  let cluster: string | null = null;
  refuseTooFewGpus(settings, options);
  await refuseChangedInputs(sweep.plan);
  await exclusively(sweep.folder, async () => {
    await refuseWhileQueued(sweep);
    await forgetFailures(sweep);
    await writeFileAtomic(script, batchScript(sweep, settings, options));
    try {
      let earlier: string[] = [];
      for (const [rung, places] of await placesDue(sweep)) {
        const first = jobs.length;
        for (const [offset, part] of groupBy(places, (place) => place - (place % ARRAY_SIZE))) {
          const flags = asFlags({
            array: part.map((place) => place - offset).join(',') + (settings.jobs ? `%${settings.jobs}` : ''),
            // afterany, so that a failed run does not hold up the next rung.
            dependency: earlier.length > 0 ? `afterany:${earlier.join(':')}` : undefined,
            // Of several clusters, all jobs go to the one that took the first, since they wait for each other.
            clusters: cluster ?? undefined,
          });
          const args = [
            '--parsable',
            ...resourceFlags(sweep, settings, options),
            ...flags,
            script,
            `${rung}`,
            `${offset}`,
          ];
          const [job, taker] = (await slurm('sbatch', args)).trim().split('\n').at(-1)!.split(';');
          jobs.push(job);
          cluster ??= taker || null;
          await writeStored(submissionPath(sweep), { jobs, cluster });
        }
        earlier = jobs.slice(first);
      }
    } catch (error) {
      // All rungs or none.
      if (jobs.length > 0) await aboutJobs('scancel', jobs.toReversed(), { jobs, cluster });
      throw error;
    }
  });
  await recordSweep(sweep, await sweepStatus(sweep), options);
  return jobs;
}

/** The sweep's tasks that are pending or running. Empty, without asking Slurm, if it was never submitted. */
export async function queuedTasks(sweep: Sweep): Promise<SlurmTask[]> {
  if (!existsSync(submissionPath(sweep))) return [];
  const submission = await readSubmission(sweep);
  // By name, because squeue refuses the id of a job that it has forgotten.
  const lines = await aboutJobs(
    'squeue',
    ['--noheader', '--all', '--array', `--name=${JOB_NAME}`, '--format=%F|%i|%T|%r'],
    submission,
  );
  return lines.split('\n').flatMap((line) => {
    const [job, id, state, reason] = line.split('|');
    return submission.jobs.includes(job) ? [{ id, state, reason }] : [];
  });
}

/** Throws if Slurm still has tasks of this sweep. */
export async function refuseWhileQueued(sweep: Sweep): Promise<void> {
  const { length } = await queuedTasks(sweep);
  if (length > 0)
    throw new InputError(
      `Slurm still has ${length} tasks of ${sweep.folder}. See them with --status, or end them with --cancel.`,
    );
}

/** Runs under way save a checkpoint. Returns the number of tasks cancelled. */
export async function cancelSweep(sweep: Sweep, options: TaskOptions = {}): Promise<number> {
  const tasks = await queuedTasks(sweep);
  // Later rungs first, or cancelling a rung would release the next.
  const jobs = [...new Set(tasks.map((task) => task.id.split('_')[0]))].sort((a, b) => Number(b) - Number(a));
  for (const job of jobs) await aboutJobs('scancel', [job], await readSubmission(sweep));
  if (jobs.length > 0) await recordSweep(sweep, await sweepStatus(sweep), { ...options, isStopped: true });
  return tasks.length;
}

/** Returns when the queue holds nothing of the sweep. An abort ends the wait and leaves the jobs. */
export async function waitForSlurm(sweep: Sweep, options: TaskOptions = {}): Promise<void> {
  let total = 0;
  for (let pause = POLL_MS.first; ; pause = Math.min(pause * 1.1, POLL_MS.longest)) {
    const { length } = await queuedTasks(sweep);
    total = Math.max(total, length);
    if (length === 0) return;
    options.onProgress?.({ task: 'Slurm tasks', done: total - length, total });
    await setTimeout(pause, undefined, { signal: options.signal });
  }
}

const JOB_NAME = 'parlance-sweep';

/** For each rung with work left, its places to run. Who fills those of a later rung is not yet known. */
async function placesDue(sweep: Sweep): Promise<[number, number[]][]> {
  const { plan } = sweep;
  const known = rungsSoFar(plan, await readResults(sweep));
  const current = known.length - 1;
  const { runs, due } = known[current];
  if (due.length === 0) return [];
  return range(plan.rungs.length)
    .slice(current)
    .map((rung) => [
      rung,
      rung === current
        ? due.map((run) => runs.indexOf(run))
        : range(plan.rungs[rung].points * plan.seeds.length),
    ]);
}

function refuseTooFewGpus({ gpus = '0' }: SlurmSettings, { device, workers = 1 }: SweepRunOptions): void {
  const count = Number(gpus.split(':').at(-1));
  if (device === 'gpu' && count > 0 && count < workers)
    throw new InputError(`Each of a trial's ${workers} workers needs a GPU of its own, and gpus is ${gpus}.`);
}

function resourceFlags(
  { folder }: Sweep,
  settings: SlurmSettings,
  { threads = 1, workers = 1 }: SweepRunOptions,
): string[] {
  const flags = asFlags({
    partition: settings.partition,
    account: settings.account,
    gres: settings.gpus && settings.gpus !== '0' ? `gpu:${settings.gpus}` : undefined,
    mem: settings.memory,
    time: settings.time,
    'cpus-per-task': threads * workers,
    output: join(folder.replaceAll('%', '%%'), SWEEP_FILES.slurm, '%A_%a.out'),
    'open-mode': 'append',
  });
  return [...flags, '--requeue', ...settings.options, `--job-name=${JOB_NAME}`];
}

export function batchScript({ folder }: Sweep, { setup }: SlurmSettings, options: SweepRunOptions): string {
  const { command, device, threads = 1, workers, logModel } = options;
  const words = [
    ...command,
    'sweep',
    ...asFlags({ out: folder, device, threads, workers }),
    '--skip-unfinished',
    ...(logModel ? ['--log-model'] : []),
  ];
  const quoted = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  return [
    '#!/bin/bash',
    '# One trial of a Parlance sweep. Arguments: the rung, and the place of task 0 in that rung.',
    'parlance_rung=$1 parlance_index=$(($2 + SLURM_ARRAY_TASK_ID))',
    'set -e',
    ...setup,
    `exec ${quoted} --rung="$parlance_rung" --index="$parlance_index"`,
    '',
  ].join('\n');
}

function submissionPath({ folder }: Sweep): string {
  return join(folder, SWEEP_FILES.slurm, 'jobs.json');
}

async function readSubmission(sweep: Sweep): Promise<Submission> {
  const submission = await readStored(submissionPath(sweep), submissionSchema);
  const asked = /(?:^| )(?:--clusters?[= ]|-M ?)(\S+)/.exec(sweep.plan.slurm.options.join(' '))?.[1];
  return { cluster: asked ?? process.env.SLURM_CLUSTERS, ...submission };
}

/** Asks the jobs' own cluster, without the user's standing filters, such as SQUEUE_PARTITION, which would hide them. */
function aboutJobs(program: 'squeue' | 'scancel', args: string[], { cluster }: Submission): Promise<string> {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(SQUEUE_|SCANCEL_|SLURM_CLUSTERS$)/.test(name),
  );
  return slurm(program, [...asFlags({ clusters: cluster ?? undefined }), ...args], Object.fromEntries(kept));
}

async function slurm(program: string, args: string[], env = process.env): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { env, maxBuffer: Infinity })).stdout;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') {
      throw new EnvironmentError(
        `${program} was not found. Run this on a machine that can submit Slurm jobs.`,
      );
    }
    throw new EnvironmentError(`${program} failed: ${(error as { stderr?: string }).stderr?.trim()}`, {
      cause: error,
    });
  }
}
