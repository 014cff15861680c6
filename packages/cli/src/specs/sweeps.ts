import type { CommandSpec } from '../command.js';
import { common } from './common.js';

const slurm = { type: 'string', group: 'Slurm:' } as const;

export const sweepSpec = {
  name: 'sweep',
  summary: 'Train a recipe under many settings, here or on a cluster, and rank them',
  positionals: {
    config: { type: 'string', describe: 'Sweep file (YAML). Not needed once --out holds the sweep' },
  },
  options: {
    out: { type: 'string', describe: 'Sweep folder. Running again does only what is left' },
    corpus: { ...common.corpus, describe: "Corpus file (.arrow), instead of the sweep file's" },
    'dev-trials': { type: 'string', describe: 'Rank on these trials (default: drawn from dev)' },
    set: { type: 'string', array: true, describe: 'Change a setting for every trial: key=value' },
    'dry-run': { type: 'boolean', describe: 'Check the sweep, print its plan and write nothing' },
    executor: { choices: ['local', 'slurm'], default: 'local', describe: 'Where the trials run' },
    jobs: {
      type: 'number',
      describe: 'Trials at a time (default: 1, or as many as the GPUs allow; Slurm: no limit)',
    },
    workers: {
      type: 'number',
      describe: "Processes that share each trial's batches, on one machine (default: 1)",
    },
    threads: {
      type: 'number',
      describe: 'Threads for each worker (default: cores / jobs / workers; Slurm: 1)',
    },
    device: { choices: ['cpu', 'gpu'], describe: 'Where to compute (default: cpu, or gpu with --gpus)' },
    'log-model': { type: 'boolean', describe: "Send each finished trial's model to MLflow" },
    status: { type: 'boolean', describe: 'Show the state of each trial' },
    collect: {
      type: 'boolean',
      describe: 'Write the leaderboard, best recipe and page from the results so far',
    },
    force: { ...common.force, describe: 'Delete the sweep in --out and start again' },
    partition: { ...slurm, describe: 'Partition' },
    account: { ...slurm, describe: 'Account to charge' },
    gpus: { ...slurm, describe: 'GPUs for each trial, such as 1 or a100:1' },
    memory: { ...slurm, describe: 'Memory for each trial, such as 8G' },
    time: { ...slurm, describe: 'Time limit for each trial, such as 2:00:00' },
    wait: { ...slurm, type: 'boolean', describe: 'Wait for the jobs, then print the leaderboard' },
    cancel: { ...slurm, type: 'boolean', describe: "Cancel the sweep's jobs" },
    index: { type: 'number', group: 'Other schedulers:', describe: 'Run only this trial, counted from 0' },
    rung: {
      type: 'number',
      group: 'Other schedulers:',
      implies: 'index',
      describe: 'The rung of successive halving that --index counts in (default: 0)',
    },
    'skip-unfinished': {
      type: 'boolean',
      group: 'Other schedulers:',
      implies: 'index',
      describe: 'Count trials that never finished an earlier rung as failed',
    },
  },
  examples: [
    ['$0 sweep sweep.yaml --dry-run', 'Check every recipe and list the trials'],
    ['$0 sweep sweep.yaml --out runs/s --jobs 4', 'Four trials at a time'],
    ['$0 sweep sweep.yaml --out runs/s --executor slurm --gpus 1', 'Submit job arrays'],
    ['$0 sweep --out runs/s --status', 'See how far it is'],
  ],
} as const satisfies CommandSpec;

export const runsSpec = {
  name: 'runs',
  summary: 'List or compare run folders, or send them to MLflow',
  positionals: {
    action: { choices: ['list', 'compare', 'sync'], demandOption: true, describe: 'What to do' },
    folders: { type: 'string', array: true, describe: 'Runs, or folders to search (default: this one)' },
  },
  options: {
    metric: { type: 'string', describe: 'list: show this final metric and sort by it, best first' },
    force: { ...common.force, describe: 'sync: send everything again, for a server that lost data' },
  },
  examples: [
    ['$0 runs list runs --metric dev/auc', 'Rank the runs under a folder'],
    ['$0 runs compare runs/a runs/b', 'Show the settings that differ, and the results'],
    ['$0 runs sync runs', 'Send MLFLOW_TRACKING_URI what it is missing'],
  ],
} as const satisfies CommandSpec;

export const sweepsCommands: CommandSpec[] = [sweepSpec, runsSpec];
