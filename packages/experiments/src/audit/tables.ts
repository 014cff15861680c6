// The audit as tables, the same in the terminal and on the page.
import type { ReportTable } from '@parlance/eval';
import { figureColumns, withInterval } from '../evaluate/tables.js';
import type { Audit } from './audit.js';

export function auditTables({ slices, shortcuts }: Audit): ReportTable[] {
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
  return [...(slices.length > 0 ? [bySlice] : []), byShortcut];
}
