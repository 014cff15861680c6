// The audit as tables, the same in the terminal and on the page.
import type { ReportTable, TableCell } from '@parlance/eval';
import {
  FALSE_MATCHES,
  FALSE_MATCHES_NOTE,
  figureColumns,
  percentCell,
  withInterval,
} from '../scoring/cells.js';
import type { Audit } from './audit.js';
import type { LayoutControl, LayoutFigures } from './layouts.js';

/** For `tableToMarkdown`, `tableToHtml` and the like. */
export function auditTables({ slices, shortcuts, layoutControl }: Audit): ReportTable[] {
  const levels = shortcuts[0].levels.map(({ level }) => level);
  const bySlice: ReportTable = {
    caption: 'AUC on parts of the trials',
    columns: [{ label: 'trials' }, ...figureColumns(...levels)],
    rows: slices.map((slice) => [
      slice.name,
      ...levels.map((level) => {
        const result = slice.levels.find((candidate) => candidate.level === level);
        return withInterval(result?.auc, result?.aucInterval);
      }),
    ]),
  };
  const byShortcut: ReportTable = {
    caption: 'AUC of shortcuts',
    note: 'Each says "same speaker" when the two documents are alike in that respect. Far below 0.5, its reverse is a shortcut.',
    columns: [{ label: 'scorer' }, ...figureColumns(...levels)],
    rows: [
      ['the model', ...shortcuts[0].levels.map(({ auc, modelLead }) => auc + modelLead.difference)],
      ...shortcuts.map((shortcut) => [shortcut.name, ...shortcut.levels.map(({ auc }) => auc)]),
    ],
  };
  return [
    ...(slices.length > 0 ? [bySlice] : []),
    byShortcut,
    ...(layoutControl ? [layoutTable(layoutControl)] : []),
  ];
}

function layoutTable({ level, positives, negatives, original, layouts }: LayoutControl): ReportTable {
  const isCalibrated = original.cllr !== undefined;
  const cells = ({ auc, cllr, falseMatchRate }: LayoutFigures): TableCell[] =>
    isCalibrated ? [auc, cllr, percentCell(falseMatchRate)] : [auc];
  const columns = isCalibrated ? [...figureColumns('AUC', 'Cllr'), FALSE_MATCHES] : figureColumns('AUC');
  return {
    caption: 'The same words in other layouts',
    note: `${positives + negatives} trials${level === 'all' ? '' : ` of ${level}`}.${isCalibrated ? ` ${FALSE_MATCHES_NOTE}` : ''}`,
    columns: [{ label: 'layout' }, { label: 'on' }, ...columns],
    rows: [
      ['as given', '', ...cells(original)],
      ...layouts.flatMap(({ layout, both, one }) => [
        [layout, 'both sides', ...cells(both)],
        ['', 'one side', ...cells(one)],
      ]),
    ],
  };
}
