// Turns a grid of results into tables of AUC and EER, each with a paired comparison of every column's best two.
import { groupBy } from '@parlance/core';
import type { ScoredTrial } from '@parlance/data';
import {
  type BootstrapOptions,
  type LevelResult,
  type TableCell,
  type TableRow,
  compareScores,
} from '@parlance/eval';
import type { Block } from './outline.js';

export interface Heading {
  label: string;
  group?: string;
}

/** One model's trials of one level. */
export interface GridCell {
  trials: ScoredTrial[];
  result: LevelResult;
}

export interface Grid<Row extends Heading, Column extends Heading> {
  name: string;
  caption: string;
  note?: string;
  rows: readonly Row[];
  columns: readonly Column[];
  cellAt(row: Row, column: Column): GridCell | undefined;
}

type Measure = 'auc' | 'eer';

export function gridTables<Row extends Heading, Column extends Heading>(
  grid: Grid<Row, Column>,
  statistics: BootstrapOptions,
): Block[] {
  const rows = grid.rows.filter((row) => grid.columns.some((column) => grid.cellAt(row, column)));
  if (rows.length === 0) return [];
  return (['auc', 'eer'] as const).flatMap((measure): Block[] => {
    const title = measure.toUpperCase();
    const best = measure === 'auc' ? 'highest' : 'lowest';
    const table = {
      caption: `${grid.caption}: ${title}`,
      note: grid.note,
      columns: [
        { label: 'Model' },
        ...grid.columns.map(({ label, group }) => ({ label, group, best }) as const),
      ],
      rows: rows.map((row) => ({
        group: row.group,
        cells: [
          row.label,
          ...grid.columns.map((column) => measureCell(grid.cellAt(row, column)?.result, measure, statistics)),
        ],
      })),
    };
    const values = { name: `${grid.name}-${measure}`, folded: measure === 'eer', table };
    const comparisons = compareBestTwo({ ...grid, rows }, measure, statistics);
    if (comparisons.length === 0) return [values];
    const tests = statistics.method === 'paper' ? ['p (t-test)', 'p (Wilcoxon)'] : [];
    const columns = ['Condition', 'Best', 'Second', 'Difference', 'p', ...tests].map((label) => ({
      label,
      digits: 3,
    }));
    const caption = `${grid.caption}: the best two by ${title}, compared on the same resamples`;
    return [
      values,
      { name: `${values.name}-best-two`, folded: true, table: { caption, columns, rows: comparisons } },
    ];
  });
}

export function describeStatistics({ method, resamples, confidence = 0.95 }: BootstrapOptions): string {
  const marks = 'The best in each column is bold, and the second best underlined.';
  if (resamples === 0) return marks;
  const units = method === 'speakers' ? 'speakers' : 'trials, which ignores that speakers recur';
  const means = method === 'paper' ? ' As in the paper, each figure is the mean of the resamples.' : '';
  return `Brackets hold ${Number((100 * confidence).toFixed(2))}% intervals from ${resamples} resamples of the ${units}.${means} ${marks}`;
}

/** The paper reports the mean of the resamples, where we report the value on the trials themselves. */
function measureCell(
  result: LevelResult | undefined,
  measure: Measure,
  { method }: BootstrapOptions,
): TableCell {
  if (!result) return undefined;
  return { value: shownValue(result, measure, method), interval: result[`${measure}Interval`] };
}

function shownValue(result: LevelResult, measure: Measure, method: BootstrapOptions['method']): number {
  return (method === 'paper' ? result[`${measure}Interval`]?.mean : undefined) ?? result[measure];
}

function compareBestTwo<Row extends Heading, Column extends Heading>(
  grid: Grid<Row, Column>,
  measure: Measure,
  statistics: BootstrapOptions,
): TableRow[] {
  const merit = ({ result }: GridCell): number =>
    (measure === 'auc' ? 1 : -1) * shownValue(result, measure, statistics.method);
  return [...groupBy(grid.rows, (row) => row.group ?? '').values()].flatMap((rivals) =>
    grid.columns.flatMap((column) => {
      const [first, second] = rivals
        .flatMap((row) => {
          const cell = grid.cellAt(row, column);
          return cell ? { ...cell, label: row.label } : [];
        })
        .sort((one, other) => merit(other) - merit(one));
      if (!second) return [];
      const { difference, interval, pValue, tTest, wilcoxon } = compareScores(
        first.trials,
        second.trials,
        statistics,
      )[0][measure];
      const condition = [column.group, column.label].filter(Boolean).join(', ');
      const probabilities = [pValue, tTest?.pValue, wilcoxon?.pValue].map(formatP);
      return {
        group: rivals[0].group,
        cells: [condition, first.label, second.label, { value: difference, interval }, ...probabilities],
      };
    }),
  );
}

function formatP(p: number | undefined): TableCell {
  return p !== undefined && p < 0.001 ? '< 0.001' : p;
}
