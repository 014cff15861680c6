import { LEVELS } from '@parlance/data';
import { formatTable } from './table.js';

/** A run's `dev/LEVEL/…` metrics, one level a row. */
export function devTable(heading: string, metrics: Readonly<Record<string, number>>): string {
  const rows = [...LEVELS, 'all']
    .filter((level) => `dev/${level}/auc` in metrics)
    .map((level) => [
      level,
      ...['auc', 'eer', 'cllr'].map((name) => metrics[`dev/${level}/${name}`]?.toFixed(4) ?? '-'),
    ]);
  return formatTable([heading, 'AUC', 'EER', 'Cllr'], rows);
}
