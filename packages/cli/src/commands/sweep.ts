// parlance sweep
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError, type TaskOptions } from '@parlance/core';
import {
  type SlurmSettings,
  type Sweep,
  type SweepPlan,
  type SweepStatus,
  cancelSweep,
  collectSweep,
  isSweepFolder,
  openSweep,
  planSweep,
  queuedTasks,
  readSweep,
  readSweepConfig,
  runSweepLocally,
  submitSweep,
  sweepStatus,
  trainSweepRun,
  waitForSlurm,
} from '@parlance/experiments';
import { refuseWhileQueued } from '@parlance/experiments/internal';
import type { ArgumentsOf, CommandResult } from '../command.js';
import type { sweepSpec } from '../specs/sweeps.js';
import { leaderboardText, planText, shortPath, statusText } from '../sweep-text.js';

type Arguments = ArgumentsOf<typeof sweepSpec>;

const THIS_CLI = [process.execPath, fileURLToPath(new URL('../main.js', import.meta.url))];
const MODES = ['dry-run', 'status', 'collect', 'cancel', 'index', 'force'] as const;
const SLURM_FLAGS = ['partition', 'account', 'gpus', 'memory', 'time', 'wait'] as const;

export async function run(args: Arguments, task: TaskOptions): Promise<CommandResult> {
  checkFlags(args);
  if (args['dry-run']) {
    const plan = await planOf(args, task);
    return { json: plan, text: planText(plan) };
  }
  if (!args.out) throw new InputError('Name the folder of the sweep with --out.');
  if (args.status || args.collect || args.cancel) return manage(await readSweep(args.out), args, task);

  const isPlanned = args.config || args.force || args.corpus || args['dev-trials'] || args.set;
  const plan = isPlanned ? await planOf(args, task) : undefined;
  if (args.index === undefined && isSweepFolder(args.out)) await refuseWhileQueued(await readSweep(args.out));
  const sweep = plan
    ? await openSweep(args.out, plan, { ...task, force: args.force })
    : await readSweep(args.out);
  const options = {
    ...task,
    command: THIS_CLI,
    device: args.device,
    workers: args.workers,
    threads: args.threads,
    logModel: args['log-model'],
  };

  if (args.index !== undefined) {
    const { index, rung, 'skip-unfinished': skipUnfinished } = args;
    const run = await trainSweepRun(sweep, { ...options, index, rung, skipUnfinished });
    if (!run) return { json: null, text: 'No trial holds this place, because too many failed.' };
    const outcome = run.failure ? 'failed' : `${sweep.plan.metric} ${run.scores.at(-1)?.toFixed(4)}`;
    return { json: run, text: `Trial ${run.index}: ${outcome}`, exitCode: run.failure ? 1 : 0 };
  }
  if (args.executor === 'local')
    return outcomeOf(sweep, await runSweepLocally(sweep, { ...options, jobs: args.jobs }));

  const settings = slurmSettingsOf(args, sweep.plan.slurm);
  const device = args.device ?? (settings.gpus && settings.gpus !== '0' ? 'gpu' : 'cpu');
  const jobs = await submitSweep(sweep, settings, { ...options, device });
  if (jobs.length > 0) {
    const text = `Submitted Slurm job ${jobs.join(', ')}. Follow it with: parlance sweep --out ${args.out} --status`;
    if (!args.wait) return { json: { jobs }, text };
    task.onMessage?.(text);
    await waitForSlurm(sweep, task);
  }
  return outcomeOf(sweep, await collectSweep(sweep, { ...task, isStopped: true }));
}

function checkFlags(args: Arguments): void {
  const isGiven = (flag: keyof Arguments): boolean => args[flag] !== undefined && args[flag] !== false;
  const modes = MODES.filter(isGiven).filter((mode) => !(mode === 'force' && args['dry-run']));
  if (modes.length > 1) throw new InputError(`--${modes[0]} and --${modes[1]} cannot be used together.`);
  const slurmFlag = SLURM_FLAGS.find(isGiven);
  if (slurmFlag && args.executor !== 'slurm') throw new InputError(`--${slurmFlag} needs --executor slurm.`);
  for (const flag of ['jobs', 'workers', 'threads'] as const) {
    const count = args[flag] ?? 1;
    if (!Number.isInteger(count) || count < 1 || count > 4096)
      throw new InputError(`--${flag} must be a whole number from 1 to 4096.`);
  }
}

async function planOf(args: Arguments, task: TaskOptions): Promise<SweepPlan> {
  if (!args.config) throw new InputError('Name the sweep file: parlance sweep CONFIG --out DIR.');
  const config = await readSweepConfig(args.config);
  const inputs = { corpus: args.corpus ?? config.corpus, devTrials: args['dev-trials'] ?? config.devTrials };
  return planSweep({ ...config, ...inputs }, { ...task, set: args.set });
}

function slurmSettingsOf(args: Arguments, file: SlurmSettings): SlurmSettings {
  return {
    ...file,
    partition: args.partition ?? file.partition,
    account: args.account ?? file.account,
    gpus: args.gpus ?? file.gpus ?? (args.device === 'gpu' ? String(args.workers ?? 1) : undefined),
    memory: args.memory ?? file.memory,
    time: args.time ?? file.time,
    jobs: args.jobs ?? file.jobs,
  };
}

async function manage(sweep: Sweep, args: Arguments, task: TaskOptions): Promise<CommandResult> {
  if (args.cancel) {
    const cancelled = await cancelSweep(sweep, task);
    const text =
      cancelled > 0
        ? `Cancelled ${cancelled} Slurm tasks. Submit the sweep again to carry on.`
        : 'Slurm has nothing of this sweep. A local sweep stops with Ctrl-C.';
    return { json: { cancelled }, text };
  }
  if (args.collect) return { ...outcomeOf(sweep, await collectSweep(sweep, task)), exitCode: 0 };
  const queue = await queuedTasks(sweep);
  const status = await sweepStatus(sweep);
  return { json: { ...status, queue }, text: statusText(sweep.plan, status, queue) };
}

function outcomeOf({ folder, plan }: Sweep, status: SweepStatus): CommandResult {
  const hasHoles = !status.isComplete || status.trials.some((run) => run.state === 'failed');
  const exitCode = hasHoles ? 1 : 0;
  const text = leaderboardText(plan, status);
  const best = status.leaderboard.at(0);
  if (!best) return { json: status, text, exitCode };
  // The first seed, not the luckiest.
  const bestRun = status.trials[best.trials[0].index].run;
  const [bestRecipe, page] = [join(folder, 'best.yaml'), join(folder, 'report.html')];
  const lines = Object.entries({ 'Best recipe': bestRecipe, 'Its run': bestRun, Plots: page }).map(
    ([label, path]) => `${label}: ${shortPath(path)}`,
  );
  return { json: { ...status, bestRecipe, bestRun, page }, text: [text, ...lines].join('\n'), exitCode };
}
