// Trials files and scores files: CSV, a trial a row.
import { InputError, type TaskOptions } from '@parlance/core';
import { type CsvRow, guardText, unguardText, writeCsv } from '../files/csv.js';
import { fileSource, quote } from '../files/source.js';
import { LEVELS, type ScoredTrial, type Trial } from '../trial.js';
import { type ListKind, readTrialRows, truthIn } from './trial-rows.js';

type Cells = CsvRow['cells'];
type Warnings = Pick<TaskOptions, 'onWarning'>;

/** Each column, and a trial's value in it. */
const COLUMNS: Record<string, (trial: Partial<ScoredTrial>) => string | number | boolean | undefined> = {
  level: (trial) => trial.level,
  left: (trial) => trial.left,
  right: (trial) => trial.right,
  same: (trial) => trial.same,
  id: (trial) => trial.id,
  score: (trial) => trial.score,
  llr: (trial) => trial.llr,
  probability: (trial) => trial.probability,
  left_speaker: (trial) => trial.leftSpeaker,
  right_speaker: (trial) => trial.rightSpeaker,
  domain: (trial) => trial.domain,
};

/** Names beyond this many are unlikely to recur, and are not worth a table. */
const MAX_SHARED_NAMES = 250_000;

/** Reads Parlance's CSV, and Kaldi's, VoxCeleb's and NIST's lists. `onWarning` hears of columns that were ignored. */
export async function readTrials(path: string, task: Warnings = {}): Promise<Trial[]> {
  const nameIn = sharedNames();
  return readRows(path, 'trials', task, (cells, where) => toTrial(cells, where, nameIn));
}

/** As `readTrials`, with a score in each row. Labelled scores need no ids: row 7 gets `7/1` and `7/2`. */
export async function readScores(path: string, task: Warnings = {}): Promise<ScoredTrial[]> {
  const nameIn = sharedNames();
  return readRows(path, 'scores', task, (cells, where): ScoredTrial => {
    const { id, level, left, right, same } = toTrial(cells, where, nameIn);
    const score = toNumber(cells, 'score', where);
    const llr = cells.llr ? toNumber(cells, 'llr', where) : undefined;
    const probability = cells.probability ? toNumber(cells, 'probability', where) : undefined;
    if (probability !== undefined && (probability < 0 || probability > 1))
      throw new InputError(`${where}: probability is ${probability}, and must lie from 0 to 1.`);
    const [leftSpeaker, rightSpeaker, domain] = [cells.left_speaker, cells.right_speaker, cells.domain].map(
      nameIn,
    );
    return withoutGaps({
      id,
      level,
      left,
      right,
      same,
      score,
      llr,
      probability,
      leftSpeaker,
      rightSpeaker,
      domain,
    });
  });
}

/** Writes Parlance's CSV, with the columns that some trial has a value for. */
export async function writeTrials(path: string, trials: readonly Trial[]): Promise<void> {
  await writeRows(path, trials, ['level', 'left', 'right', 'same', 'id']);
}

/** As `writeTrials`, with the scores, ratios, speakers and domains. */
export async function writeScores(path: string, trials: readonly ScoredTrial[]): Promise<void> {
  await writeRows(path, trials, Object.keys(COLUMNS));
}

async function writeRows(path: string, trials: readonly Trial[], names: string[]): Promise<void> {
  const header = names.filter(
    (name) =>
      ['left', 'right', 'score'].includes(name) || trials.some((trial) => COLUMNS[name](trial) !== undefined),
  );
  await writeCsv(path, header, trials, (trial) =>
    header.map((name) => {
      const value = COLUMNS[name](trial) ?? '';
      return typeof value === 'string' ? guardText(value) : String(Number(value));
    }),
  );
}

async function readRows<Row>(
  path: string,
  kind: ListKind,
  task: Warnings,
  convert: (cells: Cells, where: string) => Row,
): Promise<Row[]> {
  const converted: Row[] = [];
  for await (const rows of readTrialRows(await fileSource(path), kind, Object.keys(COLUMNS), task)) {
    for (const { line, cells } of rows) converted.push(convert(cells, `${path}:${line}`));
  }
  if (converted.length === 0) throw new InputError(`${path} has a header and no trials.`);
  return converted;
}

/** Gives one string for all the cells that hold a name, since a million trials name the same few documents. */
function sharedNames(): (cell: string | undefined) => string | undefined {
  const names = new Map<string, string>();
  return (cell) => {
    if (!cell) return undefined;
    const name = names.get(cell) ?? unguardText(cell);
    if (names.size < MAX_SHARED_NAMES) names.set(cell, name);
    return name;
  };
}

function withoutGaps<Row extends Trial>(row: Row): Row {
  const kept: Partial<Row> = {};
  for (const key in row) if (row[key] !== undefined) kept[key] = row[key];
  return kept as Row;
}

function toTrial(cells: Cells, where: string, nameIn: ReturnType<typeof sharedNames>): Trial {
  const [left, right] = [nameIn(cells.left), nameIn(cells.right)];
  if (!left || !right) {
    throw new InputError(`${where}: ${left ? 'right' : 'left'} is empty. A trial needs two document ids.`);
  }
  const level = LEVELS.find((known) => known === cells.level?.toLowerCase());
  if (cells.level && !level)
    throw new InputError(`${where}: level is ${quote(cells.level)}. Use ${LEVELS.join(', ')}.`);
  const same = cells.same ? truthIn(cells.same) : undefined;
  if (cells.same && same === undefined) {
    throw new InputError(
      `${where}: same is ${quote(cells.same)}. Use 1 or target for one speaker, and 0 or nontarget for two.`,
    );
  }
  return withoutGaps({ id: cells.id ? unguardText(cells.id) : undefined, level, left, right, same });
}

function toNumber(cells: Cells, column: string, where: string): number {
  const written = cells[column] ?? '';
  const text = written.replace('−', '-');
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new InputError(
      `${where}: the comma in ${column} ${quote(written)} may mark decimals or thousands. Use a decimal point.`,
    );
  }
  const value = /^[+-]?[\d.,]+(e[+-]?\d+)?$/i.test(text) ? Number(text.replace(',', '.')) : NaN;
  if (Number.isFinite(value)) return value;
  throw new InputError(`${where}: ${column} is ${quote(written)}. It must be a finite number, such as 0.75.`);
}
