// parlance runs list|compare|sync
import { resolve } from 'node:path';
import { InputError, type TaskOptions, sum } from '@parlance/core';
import {
  type StoredRun,
  compareRuns,
  findRuns,
  isLowerBetter,
  mlflowSettings,
  syncRuns,
} from '@parlance/tracking';
import type { ArgumentsOf, CommandResult } from '../command.js';
import type { runsSpec } from '../specs/sweeps.js';
import { formatTable } from '../table.js';
import { formatDuration } from '../terminal.js';

const DEFAULT_METRIC = 'dev/auc';

export async function run(args: ArgumentsOf<typeof runsSpec>, task: TaskOptions): Promise<CommandResult> {
  const roots = args.folders?.length ? args.folders : ['.'];
  const found = new Map<string, StoredRun>();
  for (const root of roots) {
    const runs = await findRuns(root, task);
    if (runs.length === 0 && args.action !== 'list') {
      throw new InputError(
        `There is no run in ${root}. Name the --out folder of a run, or a folder above it.`,
      );
    }
    for (const run of runs) found.set(resolve(run.folder), run);
  }
  const runs = [...found.values()];
  if (args.action === 'sync') return sync(runs, args.force, task);
  return args.action === 'list' ? list(runs, args.metric) : compare(runs);
}

function list(runs: StoredRun[], sortBy: string | undefined): CommandResult {
  if (runs.length === 0) return { json: [], text: 'No runs found.' };
  const metric = sortBy ?? DEFAULT_METRIC;
  const known = new Set(runs.flatMap((run) => Object.keys(run.summary)));
  if (sortBy && !known.has(sortBy)) {
    throw new InputError(
      `No run has the metric ${sortBy}. They have: ${[...known].join(', ') || 'none yet'}.`,
    );
  }
  const sign = isLowerBetter(metric) ? -1 : 1;
  const rankOf = ({ summary }: StoredRun): number =>
    Number.isFinite(summary[metric]) ? sign * summary[metric] : -Number.MAX_VALUE;
  const ordered = sortBy ? runs.toSorted((a, b) => rankOf(b) - rankOf(a)) : runs;
  const rows = ordered.map(({ folder, kind, status, seed, startedAt, endedAt, summary }) => [
    folder,
    kind,
    status,
    seed ?? '',
    startedAt.slice(0, 16).replace('T', ' '),
    endedAt ? formatDuration((Date.parse(endedAt) - Date.parse(startedAt)) / 1000) : '',
    formatMetric(summary[metric]),
  ]);
  return {
    json: ordered,
    text: formatTable(['run', 'kind', 'status', 'seed', 'started (UTC)', 'took', metric], rows),
  };
}

function compare(runs: StoredRun[]): CommandResult {
  const trained = runs.filter((run) => run.kind === 'train');
  if (trained.length < 2)
    throw new InputError('Name at least two training runs, or a folder that holds them.');
  const comparison = compareRuns(trained);
  const show = (value: unknown): string =>
    typeof value === 'string'
      ? value.replace(/^([0-9a-f]{12})[0-9a-f]{28,}$/, '$1…')
      : value === null
        ? ''
        : JSON.stringify(value);
  const rows = [
    ['status', ...trained.map((run) => run.status)],
    ...Object.entries(comparison.settings).map(([key, values]) => [key, ...values.map(show)]),
    ...Object.entries(comparison.metrics).map(([key, values]) => [key, ...values.map(formatMetric)]),
  ];
  return { json: comparison, text: formatTable(['', ...comparison.folders], rows) };
}

async function sync(runs: StoredRun[], resend: boolean, task: TaskOptions): Promise<CommandResult> {
  const settings = mlflowSettings();
  if (!settings) throw new InputError('Set MLFLOW_TRACKING_URI to the address of an MLflow server.');
  const results = await syncRuns(
    runs.map((run) => run.folder),
    settings,
    { ...task, resend },
  );
  const refused = results.filter((result) => result.problem);
  for (const { folder, problem } of refused) task.onWarning?.(`${folder}: ${problem}`);
  const [points, files] = [
    sum(results.map((result) => result.points)),
    sum(results.map((result) => result.files)),
  ];
  return {
    json: results,
    text: `Sent ${points} metric points and ${files} files. Runs up to date at ${settings.server}: ${results.length - refused.length} of ${results.length}.`,
    exitCode: refused.length > 0 ? 1 : 0,
  };
}

function formatMetric(value: number | null | undefined): string {
  if (typeof value !== 'number') return '';
  return Number.isInteger(value) ? String(value) : value.toFixed(4);
}
