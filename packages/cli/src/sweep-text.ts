// A sweep's plan, status and leaderboard for the terminal.
import { relative } from 'node:path';
import { groupBy } from '@parlance/core';
import type { SlurmTask, SweepPlan, SweepStatus } from '@parlance/experiments';
import { describeSettings, leaderboardCells } from '@parlance/experiments/internal';
import { formatTable } from './table.js';

const ROWS_SHOWN = 25;

export function planText({ points, seeds, rungs, metric, lowerIsBetter }: SweepPlan): string {
  const rows = points.map(({ settings }, point) => [
    point,
    seeds.map((_, at) => point * seeds.length + at).join(', '),
    describeSettings(settings),
  ]);
  const stages = rungs.map(({ points: count, untilEpoch }, rung) => {
    const runs = count * seeds.length;
    return `Rung ${rung}: ${runs} trials, ${untilEpoch ? `up to epoch ${untilEpoch}` : 'to the end'} (--rung ${rung} --index 0 to ${runs - 1})`;
  });
  return [
    formatTable(['point', 'trials', 'settings'], rows),
    `${points.length * seeds.length} trials with seeds ${seeds.join(', ')}, ranked by ${lowerIsBetter ? 'lowest' : 'highest'} mean ${metric}.`,
    ...(rungs.length > 1 ? stages : []),
  ].join('\n');
}

export function leaderboardText(plan: SweepPlan, status: SweepStatus): string {
  const { head, rows } = leaderboardCells(plan, status.leaderboard);
  const table = rows.length > 0 ? [formatTable(head, rows.slice(0, ROWS_SHOWN))] : [];
  if (rows.length > ROWS_SHOWN) table.push(`… and ${rows.length - ROWS_SHOWN} more in leaderboard.csv`);
  return [...table, ...summaryOf(status)].join('\n');
}

export function statusText(plan: SweepPlan, status: SweepStatus, queue: SlurmTask[]): string {
  const rows = status.trials.map(({ index, point, seed, state, scores }) => [
    index,
    describeSettings(plan.points[point].settings),
    seed,
    state,
    scores.map((score) => score.toFixed(4)).join(' → '),
  ]);
  const tasks = tally(
    queue,
    ({ state, reason }) => state.toLowerCase() + (reason === 'None' ? '' : ` (${reason})`),
  );
  const table = formatTable(['trial', 'settings', 'seed', 'state', plan.metric], rows);
  return [table, ...summaryOf(status), ...(tasks ? [`Slurm: ${tasks}.`] : [])].join('\n');
}

/** Relative to the current folder, if it lies inside it. */
export function shortPath(path: string): string {
  const near = relative('.', path);
  return near.startsWith('..') ? path : near;
}

function summaryOf({ trials: runs }: SweepStatus): string[] {
  const failed = runs.filter((run) => run.state === 'failed');
  return [
    `Trials: ${tally(runs, (run) => run.state)}.`,
    ...failed
      .slice(0, ROWS_SHOWN)
      .map(({ index, failure, log }) => `Trial ${index}: ${failure} (${shortPath(log)})`),
    ...(failed.length > 0 ? ['Run the sweep again to retry the failed trials.'] : []),
  ];
}

function tally<Item>(items: Item[], nameOf: (item: Item) => string): string {
  return [...groupBy(items, nameOf)].map(([name, { length }]) => `${length} ${name}`).join(', ');
}
