// The paper's experiment 6: how many utterances are needed, and whether the start or the end tells more.
import { lineChart } from '@parlance/eval';
import { describeCut } from '../cuts.js';
import { gridTables } from '../report/grid-tables.js';
import type { Block, Section } from '../report/outline.js';
import { endConditions, lengthCuts, lengthStyles, testTrialsOf } from './conditions.js';
import { type Study, USES, modelsIn, stylesOf } from './study.js';

export function lengthSection(study: Study): Section {
  const styles = stylesOf(study, lengthStyles(study.config));
  return {
    title: '6. Number of utterances',
    introduction:
      'Each transcript is cut to its first utterances, in the training trials too. A shorter transcript stays whole.',
    blocks: styles.flatMap(({ style, label }) => [
      ...byLength(study, style, label),
      ...byPosition(study, style, label),
    ]),
  };
}

function byLength(study: Study, style: string, styleLabel: string): Block[] {
  const { config, data, results } = study;
  const rows = USES.flatMap(({ use, tunedFor }) =>
    modelsIn(study, 'length').map((row) => ({ ...row, group: use, tunedFor })),
  );
  const columns = data.levels.flatMap((level) =>
    lengthCuts(config).map((cut) => ({ label: String(cut?.utterances ?? 'all'), group: level, level, cut })),
  );
  const cellAt = (
    { model, tunedFor }: (typeof rows)[number],
    { level, cut }: (typeof columns)[number],
  ): ReturnType<typeof results.cell> => results.cell(model, { style, cut, tunedOn: tunedFor(level) }, level);
  const points = rows.flatMap((row) =>
    columns.flatMap((column) => {
      const result = cellAt(row, column)?.result;
      const { low, high } = result?.aucInterval ?? {};
      return result
        ? {
            series: row.label,
            row: row.group,
            panel: column.level,
            x: column.label,
            y: result.auc,
            low,
            high,
          }
        : [];
    }),
  );
  if (points.length === 0) return [];
  const name = `length-${style}`;
  const tables = gridTables(
    { name, caption: `By number of utterances, ${styleLabel}`, rows, columns, cellAt },
    results.statistics,
  );
  const chart = lineChart(points, { x: { title: 'Utterances' }, y: { title: 'AUC' } });
  return [
    { name, caption: `AUC against utterances, ${styleLabel}`, chart },
    ...tables.map((table) => ({ ...table, folded: true })),
  ];
}

function byPosition(study: Study, style: string, styleLabel: string): Block[] {
  const { config, data, results } = study;
  const ends = endConditions(config, style);
  const trials = testTrialsOf(ends[0], data);
  const counts = data.levels.map(
    (level) => `${trials.filter((trial) => trial.level === level).length} ${level}`,
  );
  return gridTables(
    {
      name: `position-${style}`,
      caption: `Start against end, ${styleLabel}`,
      note: `Trials whose sides both have at least ${ends[0].minUtterances} utterances: ${counts.join(', ')}.`,
      rows: modelsIn(study, 'length'),
      columns: data.levels.flatMap((level) =>
        ends.map((condition) => ({ label: describeCut(condition.cut), group: level, level, condition })),
      ),
      cellAt: ({ model }, { condition, level }) => results.cell(model, condition, level),
    },
    results.statistics,
  );
}
