// A table of results as data, and which of its cells are best. The renderers share this layout.

/** A number may carry an interval. `undefined` is shown as a dash. */
export type TableCell =
  string | number | { value: number; interval?: { low: number; high: number } } | undefined;

/** A column's heading, and how its numbers are shown. */
export interface TableColumn {
  label: string;
  /** Neighbouring columns of one group share a heading. */
  group?: string;
  /** Marks the best and second best number in the column. */
  best?: 'highest' | 'lowest';
  /** Decimal places: by default none if every number in the column is whole and none is marked, otherwise 3. */
  digits?: number;
}

/** One row of a table. */
export interface TableRow {
  /** Neighbouring rows of one group share a heading, and compete for best only with each other. */
  group?: string;
  cells: readonly TableCell[];
}

/** A table as data, for `tableToHtml`, `tableToMarkdown`, `tableToLatex` and `tableToJson`. */
export interface ReportTable {
  caption?: string;
  note?: string;
  columns: readonly TableColumn[];
  rows: readonly (TableRow | readonly TableCell[])[];
}

export interface ShownCell {
  text: string;
  value?: number;
  interval?: { low: number; high: number; text: string };
  mark?: 'best' | 'second';
}

export interface Run<Item> {
  group?: string;
  items: Item[];
}

export interface TableLayout {
  columnGroups: Run<TableColumn>[];
  /** For each column, whether it holds numbers. */
  numeric: boolean[];
  rowGroups: Run<ShownCell[]>[];
}

export function layOut({ columns, rows }: ReportTable): TableLayout {
  const fullRows = rows.map((row): TableRow => ('cells' in row ? row : { cells: row }));
  const numbers = columns.map((_, column) => fullRows.flatMap(({ cells }) => valueOf(cells[column]) ?? []));
  const digits = columns.map(
    (column, index) => column.digits ?? (!column.best && numbers[index].every(Number.isInteger) ? 0 : 3),
  );
  const rowGroups = runsOf(fullRows).map(({ group, items }) => {
    const shown = items.map(({ cells }) => columns.map((_, column) => show(cells[column], digits[column])));
    columns.forEach(({ best }, column) => {
      if (best)
        markBest(
          shown.map((row) => row[column]),
          best,
        );
    });
    return { group, items: shown };
  });
  const numeric = columns.map(({ best }, column) => best !== undefined || numbers[column].length > 0);
  return { columnGroups: runsOf(columns), numeric, rowGroups };
}

function valueOf(cell: TableCell): number | undefined {
  const value = typeof cell === 'object' ? cell.value : cell;
  return typeof value === 'number' && !Number.isNaN(value) ? value : undefined;
}

function show(cell: TableCell, digits: number): ShownCell {
  if (typeof cell === 'string') return { text: cell };
  const value = valueOf(cell);
  if (value === undefined) return { text: '–' };
  const fixed = (number: number): string => number.toFixed(digits).replace(/^-(?=[0.]*$)/, '');
  const interval = typeof cell === 'object' ? cell.interval : undefined;
  return {
    text: fixed(value),
    value,
    interval: interval && {
      low: interval.low,
      high: interval.high,
      text: `[${fixed(interval.low)}, ${fixed(interval.high)}]`,
    },
  };
}

/** Numbers that print alike share their mark. A mark needs a rival: one number is not best, nor the last of two second. */
function markBest(cells: ShownCell[], best: 'highest' | 'lowest'): void {
  const rivals = cells.filter(({ value }) => value !== undefined);
  const order = [...new Set(rivals.map(({ text }) => Number(text)))].sort((a, b) =>
    best === 'highest' ? b - a : a - b,
  );
  for (const cell of rivals) {
    const place = order.indexOf(Number(cell.text));
    if (place === 0 && rivals.length > 1) cell.mark = 'best';
    if (place === 1 && rivals.length > 2) cell.mark = 'second';
  }
}

function runsOf<Item extends { group?: string }>(items: readonly Item[]): Run<Item>[] {
  const runs: Run<Item>[] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last && last.group === item.group) last.items.push(item);
    else runs.push({ group: item.group, items: [item] });
  }
  return runs;
}
