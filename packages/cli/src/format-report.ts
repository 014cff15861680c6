// Evaluations in the terminal.
import type { ReportTable, TableCell } from '@parlance/eval';
import type { ErrorText } from '@parlance/experiments/internal';
import Table from 'cli-table3';
import { formatTable } from './table.js';

const WIDEST_PAGE = 140;
const PAGE_WITHOUT_TERMINAL = 100;

/** Users' text must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

/** One a line: the terminal wraps them, and a script finds each sentence whole. */
export function formatParagraphs(paragraphs: readonly string[]): string {
  return paragraphs.map(printable).join('\n');
}

export function formatReportTable({ caption, note, columns, rows }: ReportTable): string {
  const cells = rows.map((row) =>
    ('cells' in row ? row.cells : row).map((cell, column) => formatCell(cell, columns[column].digits ?? 0)),
  );
  const table = formatTable(
    columns.map(({ label }) => label),
    cells,
  );
  return [caption, table, note].filter(Boolean).join('\n');
}

function formatCell(cell: TableCell, digits: number): string {
  if (cell === undefined) return '–';
  if (typeof cell === 'string') return printable(cell);
  if (typeof cell === 'number') return cell.toFixed(digits);
  const { value, interval } = cell;
  const range = interval ? ` [${interval.low.toFixed(digits)}, ${interval.high.toFixed(digits)}]` : '';
  return value.toFixed(digits) + range;
}

export function formatSideBySide({ headline, sides }: ErrorText): string {
  const page = Math.min(WIDEST_PAGE, process.stdout.columns || PAGE_WITHOUT_TERMINAL);
  const width = Math.max(20, (page - 3) >> 1);
  const table = new Table({ colWidths: [width, width], wordWrap: true, style: { head: [], border: [] } });
  const cell = (lines: string[]): Table.Cell => ({
    content: lines.map(printable).join('\n'),
    // A script without spaces has to break inside its "words", or they would be cut off.
    wrapOnWordBoundary: !lines.some((line) =>
      line.split(' ').some((word) => Buffer.byteLength(word) > width - 2),
    ),
  });
  table.push(sides.map(({ label }) => cell([label])));
  if (sides.some(({ excerpt }) => excerpt.length > 0)) table.push(sides.map(({ excerpt }) => cell(excerpt)));
  return `${headline}\n${table.toString()}`;
}
