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
};

/** Reads Parlance's CSV, and Kaldi's, VoxCeleb's and NIST's lists. `onWarning` hears of columns that were ignored. */
export async function readTrials(path: string, task: Warnings = {}): Promise<Trial[]> {
  return readRows(path, 'trials', task, toTrial);
}

/** As `readTrials`, with a score in each row. Labelled scores need no ids: row 7 gets `7/1` and `7/2`. */
export async function readScores(path: string, task: Warnings = {}): Promise<ScoredTrial[]> {
  return readRows(path, 'scores', task, (cells, where) => {
    const trial: ScoredTrial = { ...toTrial(cells, where), score: toNumber(cells, 'score', where) };
    if (cells.llr) trial.llr = toNumber(cells, 'llr', where);
    if (cells.probability) {
      trial.probability = toNumber(cells, 'probability', where);
      if (trial.probability < 0 || trial.probability > 1) {
        throw new InputError(`${where}: probability is ${trial.probability}, and must lie from 0 to 1.`);
      }
    }
    if (cells.left_speaker) trial.leftSpeaker = unguardText(cells.left_speaker);
    if (cells.right_speaker) trial.rightSpeaker = unguardText(cells.right_speaker);
    return trial;
  });
}

export async function writeTrials(path: string, trials: readonly Trial[]): Promise<void> {
  await writeRows(path, trials, ['level', 'left', 'right', 'same', 'id']);
}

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

function toTrial(cells: Cells, where: string): Trial {
  const { level, left, right, same } = cells;
  if (!left || !right) {
    throw new InputError(`${where}: ${left ? 'right' : 'left'} is empty. A trial needs two document ids.`);
  }
  const trial: Trial = { left: unguardText(left), right: unguardText(right) };
  if (cells.id) trial.id = unguardText(cells.id);
  if (level) {
    trial.level = LEVELS.find((known) => known === level.toLowerCase());
    if (!trial.level) throw new InputError(`${where}: level is ${quote(level)}. Use ${LEVELS.join(', ')}.`);
  }
  if (same) {
    trial.same = truthIn(same);
    if (trial.same === undefined) {
      throw new InputError(
        `${where}: same is ${quote(same)}. Use 1 or target for one speaker, and 0 or nontarget for two.`,
      );
    }
  }
  return trial;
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
