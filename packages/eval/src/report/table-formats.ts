// Writes a table as HTML, Markdown, LaTeX or JSON: the best in bold, the second best underlined.
import { escapeHtml, htmlFigure } from './page.js';
import { type ReportTable, type ShownCell, type TableColumn, layOut } from './table.js';

/** A `<figure>`, with all text escaped. */
export function tableToHtml(table: ReportTable): string {
  const { columnGroups, numeric, rowGroups } = layOut(table);
  const edges = columnGroups.flatMap(({ items }, group) => items.map((_, index) => group > 0 && index === 0));
  const classOf = (column: number): string => {
    const names = [numeric[column] && 'number', edges[column] && 'edge'].filter(Boolean).join(' ');
    return names && ` class="${names}"`;
  };
  const groupHeadings = columnGroups.map(
    ({ group = '', items }, index) =>
      `<th scope="colgroup" colspan="${items.length}"${index > 0 ? ' class="edge"' : ''}>${escapeHtml(group)}</th>`,
  );
  const headings = table.columns.map(
    ({ label }, column) => `<th scope="col"${classOf(column)}>${escapeHtml(label)}</th>`,
  );
  const cellHtml = (cell: ShownCell, column: number): string => {
    const text = marked(escapeHtml(cell.text), cell, ['<strong>', '</strong>'], ['<u>', '</u>']);
    const interval = cell.interval ? `<span class="interval">${cell.interval.text}</span>` : '';
    return `<td${classOf(column)}>${text}${interval}</td>`;
  };
  const row = (cells: string[]): string => `<tr>${cells.join('')}</tr>\n`;
  const bodies = rowGroups.map(({ group, items }) => {
    const heading = group
      ? row([`<th scope="rowgroup" colspan="${headings.length}">${escapeHtml(group)}</th>`])
      : '';
    return `<tbody>\n${heading}${items.map((cells) => row(cells.map(cellHtml))).join('')}</tbody>`;
  });
  const head = (hasColumnGroups(table) ? row(groupHeadings) : '') + row(headings);
  return htmlFigure(table.caption, `<table>\n<thead>${head}</thead>${bodies.join('')}</table>`, table.note);
}

/** A table in GitHub's Markdown, with all text escaped. */
export function tableToMarkdown(table: ReportTable): string {
  const { numeric, rowGroups } = layOut(table);
  const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const cellText = (cell: ShownCell): string =>
    marked(escapeMarkdown(cell.text), cell, ['**', '**'], ['<ins>', '</ins>']) +
    (cell.interval ? ` ${cell.interval.text}` : '');
  const lines = [
    row(table.columns.map((column) => escapeMarkdown(fullLabel(column)))),
    row(numeric.map((isNumber) => (isNumber ? '---:' : '---'))),
    ...rowGroups.flatMap(({ group, items }) => [
      ...(group ? [row(numeric.map((_, column) => (column === 0 ? `*${escapeMarkdown(group)}*` : '')))] : []),
      ...items.map((cells) => row(cells.map(cellText))),
    ]),
  ];
  const { caption, note } = table;
  const blocks = [
    caption && `**${escapeMarkdown(caption)}**`,
    lines.join('\n'),
    note && escapeMarkdown(note),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** Needs the `booktabs` package. Intervals go on a second line, so that wide tables fit a page. */
export function tableToLatex(table: ReportTable): string {
  const { columnGroups, numeric, rowGroups } = layOut(table);
  // The braces stop `\\` from reading a bracket that starts the next row as its argument.
  const row = (cells: string[]): string => `{}${cells.join(' & ')} \\\\`;
  const cellText = (cell: ShownCell): string =>
    marked(escapeLatex(cell.text), cell, ['\\textbf{', '}'], ['\\underline{', '}']);
  const rowLines = (cells: ShownCell[]): string[] => [
    row(cells.map(cellText)),
    ...(cells.some(({ interval }) => interval)
      ? [row(cells.map(({ interval }) => (interval ? `{\\tiny ${interval.text}}` : '')))]
      : []),
  ];
  const span = (width: number, align: string, text: string): string =>
    `\\multicolumn{${width}}{${align}}{${text}}`;
  const groupHeadings = columnGroups.map(({ group = '', items }) =>
    span(items.length, 'c', escapeLatex(group)),
  );
  const caption = [table.caption, table.note].filter(Boolean).join('. ');
  return [
    '\\begin{table}[htbp]',
    '\\centering\\small',
    `\\begin{tabular}{${numeric.map((isNumber) => (isNumber ? 'r' : 'l')).join('')}}`,
    '\\toprule',
    ...(hasColumnGroups(table) ? [`${groupHeadings.join(' & ')} \\\\`] : []),
    row(table.columns.map(({ label }) => escapeLatex(label))),
    ...rowGroups.flatMap(({ group, items }) => [
      '\\midrule',
      ...(group ? [`${span(numeric.length, 'l', `\\emph{${escapeLatex(group)}}`)} \\\\`] : []),
      ...items.flatMap(rowLines),
    ]),
    '\\bottomrule',
    '\\end{tabular}',
    ...(caption ? [`\\caption{${escapeLatex(caption)}}`] : []),
    '\\end{table}\n',
  ].join('\n');
}

/** A table as plain data. */
export interface JsonTable {
  caption?: string;
  note?: string;
  columns: string[];
  rows: { group?: string; cells: (string | JsonNumber | null)[] }[];
}

interface JsonNumber {
  value: number;
  low?: number;
  high?: number;
  mark?: 'best' | 'second';
}

/** Numbers are not rounded. */
export function tableToJson(table: ReportTable): JsonTable {
  const jsonOf = ({ text, value, interval, mark }: ShownCell): string | JsonNumber | null => {
    if (value === undefined) return text === '–' ? null : text;
    return { value, low: interval?.low, high: interval?.high, mark };
  };
  return {
    caption: table.caption,
    note: table.note,
    columns: table.columns.map(fullLabel),
    rows: layOut(table).rowGroups.flatMap(({ group, items }) =>
      items.map((cells) => ({ group, cells: cells.map(jsonOf) })),
    ),
  };
}

function hasColumnGroups({ columns }: ReportTable): boolean {
  return columns.some(({ group }) => group);
}

function fullLabel({ group, label }: TableColumn): string {
  return group ? `${group}: ${label}` : label;
}

function marked(text: string, { mark }: ShownCell, best: [string, string], second: [string, string]): string {
  const [open, close] = mark === 'best' ? best : mark === 'second' ? second : ['', ''];
  return open + text + close;
}

function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&$]/g, '\\$&');
}

const LATEX_NAMES: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '–': '--',
  '−': '$-$',
};

function escapeLatex(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[\\~^<>|–−&%$#_{}]/g, (character) => LATEX_NAMES[character] ?? `\\${character}`);
}
