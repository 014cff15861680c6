// The columns and cells that the evaluation's tables and the audit's share.
import type { Interval, TableCell, TableColumn } from '@parlance/eval';

export const figureColumns = (...labels: string[]): TableColumn[] =>
  labels.map((label) => ({ label, digits: 3 }));

export const withInterval = (value: number | undefined, interval: Interval | undefined): TableCell =>
  value === undefined ? undefined : { value, interval };

export const FALSE_MATCHES: TableColumn = { label: 'false matches (%)', digits: 1 };
export const FALSE_MATCHES_NOTE =
  'False matches are different speakers given 9 to 1 or more for one speaker.';

export const percentCell = (share: number | undefined): TableCell => share && 100 * share;

/** For a sentence. A share that is not quite none or all keeps a decimal. */
export function percent(share: number): string {
  if (share > 0 && share < 0.0005) return 'under 0.1%';
  const isNearAnEnd = (share > 0 && share < 0.095) || (share > 0.99 && share < 1);
  return `${(100 * share).toFixed(isNearAnEnd ? 1 : 0)}%`;
}
