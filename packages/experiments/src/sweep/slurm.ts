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
import { type TrialOptions, asFlags } from './trial.js';

/** Slurm's default MaxArraySize allows task ids up to this. */
const ARRAY_SIZE = 1000;
const POLL_MS = { first: 1000, longest: 30_000 };

const submissionSchema = z.object({ jobs: z.array(z.string()) });

export interface SlurmTask {
  /** Such as 412_3. */
  id: string;
  state: string;
  reason: string;
}

/** Submits every trial that has no result, failed ones included. Returns the ids of the job arrays. */
export async function submitSweep(
  sweep: Sweep,
  settings: SlurmSettings,
  options: TrialOptions,
): Promise<string[]> {
  const script = join(sweep.folder, SWEEP_FILES.slurm, 'trial.sh');
  const jobs: string[] = [];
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
            // afterany, so that a failed trial does not hold up the next rung.
            dependency: earlier.length > 0 ? `afterany:${earlier.join(':')}` : undefined,
          });
          const args = [
            '--parsable',
            ...resourceFlags(sweep, settings, options),
            ...flags,
            script,
            `${rung}`,
            `${offset}`,
          ];
          jobs.push((await slurm('sbatch', args)).trim().split(';')[0]);
          await writeStored(submissionPath(sweep), { jobs });
        }
        earlier = jobs.slice(first);
      }
    } catch (error) {
      // All rungs or none.
      if (jobs.length > 0) await slurm('scancel', jobs.toReversed());
      throw error;
    }
  });
  await recordSweep(sweep, await sweepStatus(sweep), options);
  return jobs;
}

/** The sweep's tasks that are pending or running. Empty, without asking Slurm, if it was never submitted. */
export async function queuedTasks(sweep: Sweep): Promise<SlurmTask[]> {
  if (!existsSync(submissionPath(sweep))) return [];
  const { jobs } = await readStored(submissionPath(sweep), submissionSchema);
  // By name, because squeue refuses the id of a job that it has forgotten.
  const lines = await slurm('squeue', [
    '--noheader',
    '--all',
    '--array',
    `--name=${JOB_NAME}`,
    '--format=%F|%i|%T|%r',
  ]);
  return lines.split('\n').flatMap((line) => {
    const [job, id, state, reason] = line.split('|');
    return jobs.includes(job) ? [{ id, state, reason }] : [];
  });
}

export async function refuseWhileQueued(sweep: Sweep): Promise<void> {
  const { length } = await queuedTasks(sweep);
  if (length > 0)
    throw new InputError(
      `Slurm still has ${length} tasks of ${sweep.folder}. See them with --status, or end them with --cancel.`,
    );
}

/** Running trials save a checkpoint. Returns the number of tasks cancelled. */
export async function cancelSweep(sweep: Sweep, options: TaskOptions = {}): Promise<number> {
  const tasks = await queuedTasks(sweep);
  // Later rungs first, or cancelling a rung would release the next.
  const jobs = [...new Set(tasks.map((task) => task.id.split('_')[0]))].sort((a, b) => Number(b) - Number(a));
  for (const job of jobs) await slurm('scancel', [job]);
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
  const { trials, due } = known[current];
  if (due.length === 0) return [];
  return range(plan.rungs.length)
    .slice(current)
    .map((rung) => [
      rung,
      rung === current
        ? due.map((trial) => trials.indexOf(trial))
        : range(plan.rungs[rung].points * plan.seeds.length),
    ]);
}

function resourceFlags({ folder }: Sweep, settings: SlurmSettings, { threads = 1 }: TrialOptions): string[] {
  const flags = asFlags({
    partition: settings.partition,
    account: settings.account,
    gres: settings.gpus && settings.gpus !== '0' ? `gpu:${settings.gpus}` : undefined,
    mem: settings.memory,
    time: settings.time,
    'cpus-per-task': threads,
    output: join(folder.replaceAll('%', '%%'), SWEEP_FILES.slurm, '%A_%a.out'),
    'open-mode': 'append',
  });
  return [...flags, '--requeue', ...settings.options, `--job-name=${JOB_NAME}`];
}

export function batchScript({ folder }: Sweep, { setup }: SlurmSettings, options: TrialOptions): string {
  const { command, device, threads = 1, logModel } = options;
  const words = [
    ...command,
    'sweep',
    ...asFlags({ out: folder, device, threads }),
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

async function slurm(program: string, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { maxBuffer: Infinity })).stdout;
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
