// In a table whose writer never quotes, speech may open with a quotation mark. A CSV parser would take the rows
// below for the rest of that cell, so such cells are quoted properly first.
import type { Line } from './source.js';

const QUOTED = /^\s*"[^"]*(?:""[^"]*)*"\s*$/;

/** The text again, line for line. A spreadsheet's cell of several lines stays one, because it breaks up its row. */
export async function* withStrayQuotesQuoted(
  batches: AsyncIterable<Line[]>,
  { delimiter, names }: { delimiter: string; names: readonly string[] },
): AsyncGenerator<string> {
  let isInCell = false;
  const mended = (text: string, next: string | undefined): string => {
    if (!text.includes('"')) return text;
    const isOdd = text.split('"').length % 2 === 0;
    if (isInCell) {
      isInCell = !isOdd;
      return text;
    }
    const cells = text.split(delimiter);
    const isStray = (cell: string): boolean => cell.trimStart().startsWith('"') && !QUOTED.test(cell);
    if (!cells.some(isStray)) return text;
    // A quoted cell may hold the delimiter.
    if (cells.length > names.length && !isOdd) return text;
    const runsOn =
      cells.length < names.length ||
      (isStray(cells.at(-1)!) && next !== undefined && !next.includes(delimiter));
    if (runsOn && isOdd) {
      isInCell = true;
      return text;
    }
    return cells.map((cell) => (isStray(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(delimiter);
  };
  // A line waits, with the blank ones after it, for the next that holds anything.
  let waiting: string | undefined;
  let blanks = '';
  for await (const lines of batches) {
    let text = '';
    for (const { text: line } of lines) {
      if (!line) blanks += '\n';
      else {
        text += (waiting === undefined ? '' : `${mended(waiting, line)}\n`) + blanks;
        [waiting, blanks] = [line, ''];
      }
    }
    if (text) yield text;
  }
  if (waiting !== undefined) yield mended(waiting, undefined);
}
