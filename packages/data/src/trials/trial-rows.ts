// The rows of a trials or scores file under Parlance's column names, whichever tool wrote it.
import { InputError, type TaskOptions, range } from '@parlance/core';
import { type CsvRow, type CsvShape, columnName, findHeader, readCsv } from '../files/csv.js';
import { type Source, placeOf, quote, readHead, readLines } from '../files/source.js';

export type ListKind = 'trials' | 'scores';

const TRUTHS = new Map([
  ...'1 1.0 true yes y target tgt same genuine'.split(' ').map((word) => [word, true] as const),
  ...'0 0.0 false no n nontarget non-target non_target imp impostor imposter different'
    .split(' ')
    .map((word) => [word, false] as const),
]);

/** What other tools call each column, best first. NIST writes modelid, segmentid, targettype and LLR. */
const NAMES = {
  left: 'left modelid model_id enrol enroll enrol_id enroll_id enrolment enrollment model id1 id_1 utt1 file1 path1',
  right: 'right segmentid segment_id segment test test_id probe id2 id_2 utt2 file2 path2',
  same: 'same targettype target_type same_speaker is_target target label labels key truth y_true',
  score: 'score scores similarity y_score llr',
};
type Role = keyof typeof NAMES;
const ROLES = Object.keys(NAMES) as Role[];

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const SEPARATORS = [/\s*\t\s*/, /\s+/, /\s*[,;]\s*/];

export function truthIn(cell: string): boolean | undefined {
  return TRUTHS.get(cell) ?? TRUTHS.get(cell.toLowerCase());
}

function columnOf(role: Role, names: readonly string[]): string | undefined {
  return NAMES[role].split(' ').find((name) => names.includes(name));
}

function shapeOf(kind: ListKind): CsvShape {
  const has = (names: string[], ...roles: Role[]): boolean => roles.every((role) => columnOf(role, names));
  if (kind === 'trials') {
    return {
      isHeader: (names) => has(names, 'left', 'right'),
      needs: 'the columns left, right; or, with no header, lines like "a b target" or "1 a b"',
    };
  }
  return {
    isHeader: (names) => has(names, 'left', 'right', 'score') || has(names, 'same', 'score'),
    needs: 'the columns left, right, score; or, with no header, lines like "a b 0.9 target" or "0.9 target"',
  };
}

/** `known` are the columns that the caller reads. Any other gets a warning. */
export async function* readTrialRows(
  source: Source,
  kind: ListKind,
  known: readonly string[],
  { onWarning }: Pick<TaskOptions, 'onWarning'> = {},
): AsyncGenerator<CsvRow[]> {
  const shape = shapeOf(kind);
  const head = await readHead(source);
  const list = findHeader(head, shape) ? undefined : plainListIn(head, kind);
  let renamed: [Role, string][] | undefined;
  let count = 0;
  for await (const rows of list ? readPlainList(source, list) : readCsv(source, shape)) {
    if (rows.length === 0) continue;
    if (!renamed) {
      renamed = otherNamesIn(rows);
      const used = [...known, ...renamed.map(([, name]) => name)];
      const ignored = Object.keys(rows[0].cells).filter((name) => !used.includes(name));
      if (ignored.length > 0) {
        onWarning?.(`${source.path}: these columns were ignored: ${ignored.map(quote).join(', ')}.`);
      }
    }
    for (const { cells } of rows) {
      for (const [role, name] of renamed) cells[role] = cells[name];
      count++;
      // Labelled scores need no ids, so each row stands for two documents of its own.
      if (cells.left === undefined && cells.right === undefined) {
        cells.left = `${count}/1`;
        cells.right = `${count}/2`;
      }
    }
    yield rows;
  }
}

function otherNamesIn(rows: readonly CsvRow[]): [Role, string][] {
  const names = Object.keys(rows[0].cells);
  // A column named "label" or "key" may as well hold something else.
  const truths = names.filter(
    (name) =>
      name === 'same' || rows.every(({ cells }) => !cells[name] || truthIn(cells[name]) !== undefined),
  );
  return ROLES.flatMap((role): [Role, string][] => {
    const name = columnOf(role, role === 'same' ? truths : names);
    return name && name !== role ? [[role, name]] : [];
  });
}

/** A list without CSV's quoting, as Kaldi, VoxCeleb and SpeechBrain write them. */
interface PlainList {
  separator: RegExp;
  names: string[];
  hasHeader: boolean;
}

function isEntry(line: string): boolean {
  return line !== '' && !line.startsWith('#');
}

function plainListIn(head: string, kind: ListKind): PlainList | undefined {
  const lines = head.split(/\r\n?|\n/).map((line) => line.trim());
  // The head may end in the middle of a line.
  const entries = (lines.length > 100 ? lines.slice(0, -1) : lines).filter(isEntry);
  const separator = SEPARATORS.find((pattern) => pattern.test(entries[0] ?? ''));
  if (!separator) return undefined;
  const width = entries[0].split(separator).length;
  const rows = entries.map((line) => line.split(separator)).filter(({ length }) => length === width);
  const header = rows[0].map(columnName);
  if (shapeOf(kind).isHeader(header)) return { separator, names: header, hasHeader: true };
  if (2 * rows.length < entries.length || width > 5) return undefined;
  const names = namesByContent(rows, kind);
  // Two cells and a comma are as likely a header of other names as a pair of ids.
  const isDoubtful = kind === 'trials' && width === 2 && separator === SEPARATORS.at(-1);
  return names && !isDoubtful ? { separator, names, hasHeader: false } : undefined;
}

/** Tells the label, the score and the two ids apart by what their columns hold. Undefined if that is not certain. */
function namesByContent(rows: readonly string[][], kind: ListKind): string[] | undefined {
  const columns = range(rows[0].length);
  // The first line must fit, or it would be a header. A later one that does not is refused with its number.
  const holds = (column: number, test: (cell: string) => boolean): boolean =>
    test(rows[0][column]) && 2 * rows.filter((row) => test(row[column])).length > rows.length;
  const isFraction = (cell: string): boolean =>
    NUMBER.test(cell) && /[.e-]/i.test(cell) && truthIn(cell) === undefined;
  const scores = columns.filter(
    (column) => holds(column, (cell) => NUMBER.test(cell)) && rows.some((row) => isFraction(row[column])),
  );
  const truths = columns.filter(
    (column) =>
      !scores.includes(column) &&
      holds(column, (cell) => truthIn(cell) !== undefined) &&
      !rows.some((row) => NUMBER.test(row[column]) && truthIn(row[column]) === undefined),
  );
  const rest = columns.filter((column) => !scores.includes(column) && !truths.includes(column));
  // NIST's older keys give the side of the call after the segment.
  const hasSide = rest.length === 3 && rows.every((row) => /^[ab]$/i.test(row[rest[2]]));
  const hasIds = rest.length === 2 || hasSide;
  const isEnough =
    kind === 'trials'
      ? hasIds
      : scores.length === 1 && (hasIds || (rest.length === 0 && truths.length === 1));
  if (!isEnough || scores.length > 1 || truths.length > 1) return undefined;
  return columns.map((column) =>
    column === scores[0]
      ? 'score'
      : column === truths[0]
        ? 'same'
        : ['left', 'right', 'side'][rest.indexOf(column)],
  );
}

async function* readPlainList(
  source: Source,
  { separator, names, hasHeader }: PlainList,
): AsyncGenerator<CsvRow[]> {
  let isHeader = hasHeader;
  for await (const lines of readLines(source)) {
    const rows: CsvRow[] = [];
    for (const { number, text } of lines) {
      const entry = text.trim();
      if (!isEntry(entry)) continue;
      const values = entry.split(separator);
      if (values.length !== names.length) {
        throw new InputError(
          `${placeOf(source, number)}: the line has ${values.length} fields, and the first has ${names.length} (${names.join(', ')}).`,
        );
      }
      const cells = Object.create(null) as CsvRow['cells'];
      names.forEach((name, column) => (cells[name] = values[column]));
      if (!isHeader) rows.push({ line: number, cells });
      isHeader = false;
    }
    yield rows;
  }
}
