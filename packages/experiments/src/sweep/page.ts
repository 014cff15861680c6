// The leaderboard as a table, as CSV, and as a page that plots the score against each setting.
import { basename } from 'node:path';
import { mean } from '@parlance/core';
import {
  type ChartAxis,
  type ChartPoint,
  lineChart,
  renderChart,
  scatterChart,
  tableToHtml,
} from '@parlance/eval';
import { htmlFigure, htmlPage } from '@parlance/eval/internal';
import { stringify } from 'csv-stringify/sync';
import type { Sweep } from './folder.js';
import { type SweepPlan, describeSettings, formatSetting, variedKeys } from './plan.js';
import type { LeaderboardRow } from './standings.js';
import type { SweepStatus } from './status.js';

/** Values that span this factor get a logarithmic axis. */
const LOG_SPAN = 20;
/** Up to this many distinct numbers are shown as categories. */
const MAX_CATEGORIES = 5;
const MAX_CURVES = 10;

/** The leaderboard as a table of text. */
export function leaderboardCells(
  plan: SweepPlan,
  leaderboard: LeaderboardRow[],
): { head: string[]; rows: string[][] } {
  const keys = variedKeys(plan);
  const isHalving = plan.rungs.length > 1;
  const rows = leaderboard.map(({ rank, settings, rung, mean, deviation, trials: runs }) => [
    String(rank),
    ...keys.map((key) => formatSetting(settings[key])),
    mean.toFixed(4) + (deviation === null ? '' : ` ± ${deviation.toFixed(4)}`),
    ...(isHalving ? [rungName(plan, rung)] : []),
    runs.map((run) => run.index).join(', '),
  ]);
  return { head: ['rank', ...keys, plan.metric, ...(isHalving ? ['trained'] : []), 'trials'], rows };
}

export function leaderboardCsv(plan: SweepPlan, leaderboard: LeaderboardRow[]): string {
  const keys = variedKeys(plan);
  const rows = leaderboard.map(({ rank, point, settings, rung, mean, deviation, trials: runs }) => [
    ...[rank, point, rung, mean, deviation, runs.length],
    ...keys.map((key) => (typeof settings[key] === 'number' ? settings[key] : formatSetting(settings[key]))),
  ]);
  return stringify([['rank', 'point', 'rung', 'mean', 'deviation', 'seeds', ...keys], ...rows], {
    escape_formulas: true,
  });
}

export async function sweepPage({ folder, plan }: Sweep, status: SweepStatus): Promise<string> {
  const { head, rows } = leaderboardCells(plan, status.leaderboard);
  const plots: string[] = [];
  for (const key of variedKeys(plan)) plots.push(await settingPlot(plan, status.leaderboard, key));
  const sections = [
    {
      title: 'Leaderboard',
      introduction: `Mean ± standard deviation over seeds. The winner's ${plan.metric} is optimistic, since it was chosen for it: report a test score.`,
      html: tableToHtml({ columns: head.map((label) => ({ label })), rows }),
    },
    {
      title: 'Score against each setting',
      introduction: 'Each dot is one point of the sweep, and its line runs from its worst seed to its best.',
      html: `<div class="row">${plots.join('')}</div>`,
    },
  ];
  if (plan.rungs.length > 1) {
    const introduction = `The best ${Math.min(MAX_CURVES, rows.length)} points, rung by rung.`;
    sections.push({ title: 'Successive halving', introduction, html: await halvingPlot(plan, status) });
  }
  const failed = status.trials.filter((run) => run.state === 'failed');
  if (failed.length > 0) {
    const columns = ['trial', 'settings', 'seed', 'failure'].map((label) => ({ label }));
    const cells = failed.map(({ index, point, seed, failure }) => [
      index,
      describeSettings(plan.points[point].settings),
      seed,
      failure,
    ]);
    sections.push({
      title: 'Failed trials',
      introduction: 'Their logs are in logs/.',
      html: tableToHtml({ columns, rows: cells }),
    });
  }
  const subtitle = `${status.trials.length} trials on ${basename(plan.corpus)}${status.isComplete ? '' : ', not all finished'}`;
  return htmlPage({ title: `Sweep ${basename(folder)}`, subtitle, sections });
}

async function settingPlot(plan: SweepPlan, leaderboard: LeaderboardRow[], key: string): Promise<string> {
  const values = leaderboard.map((row) => row.settings[key]);
  const numbers = values.filter((value) => typeof value === 'number');
  const isNumeric = numbers.length === values.length;
  const isContinuous = isNumeric && new Set(numbers).size > MAX_CATEGORIES;
  const isWide = Math.min(...numbers) > 0 && Math.max(...numbers) >= LOG_SPAN * Math.min(...numbers);
  const x: ChartAxis = { title: key, scale: isContinuous ? (isWide ? 'log' : 'linear') : 'ordinal' };
  const points = leaderboard
    .toSorted((a, b) => (isNumeric ? Number(a.settings[key]) - Number(b.settings[key]) : a.point - b.point))
    .map(({ settings, mean, rung, trials: runs }): ChartPoint => {
      const scores = runs.map((run) => run.score);
      return {
        x: isContinuous ? Number(settings[key]) : formatSetting(settings[key]) || 'as in the recipe',
        y: mean,
        low: Math.min(...scores),
        high: Math.max(...scores),
        series: plan.rungs.length > 1 ? `trained ${rungName(plan, rung)}` : undefined,
      };
    });
  return htmlFigure(
    undefined,
    await renderChart(scatterChart(points, { x, y: { title: plan.metric }, width: 300, height: 220 })),
  );
}

async function halvingPlot(plan: SweepPlan, { leaderboard, trials: runs }: SweepStatus): Promise<string> {
  const shown = leaderboard.slice(0, MAX_CURVES);
  const points = plan.rungs.flatMap((_, rung) =>
    shown
      .filter((row) => row.rung >= rung)
      .map((row) => {
        const scores = row.trials.map(({ index, score }) => runs[index].scores.at(rung) ?? score);
        return { x: rungName(plan, rung), y: mean(scores), series: `rank ${row.rank}` };
      }),
  );
  return htmlFigure(
    undefined,
    await renderChart(lineChart(points, { x: { title: 'trained' }, y: { title: plan.metric } })),
  );
}

function rungName(plan: SweepPlan, rung: number): string {
  const { untilEpoch } = plan.rungs[rung];
  return untilEpoch === undefined ? 'to the end' : `to epoch ${untilEpoch}`;
}
