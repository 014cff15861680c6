// Tables whose rows are not yet utterances or documents: a row may hold a whole conversation, or a single word.
import { groupBy } from '@parlance/core';
import { type JsonObject, isObject } from '../files/json.js';
import { columnFor, namesIn, textColumn } from './columns.js';
import { turnsOfWords } from './join-text.js';
import type { ReadOptions } from './reader.js';
import type { TableLayout } from './table-layout.js';

export interface Row {
  /** The line or, in a format without lines, the row's number. */
  line: number;
  value: JsonObject;
}

const DEEPEST = 3;
/** Lists that hold one utterance's words, or a recogniser's other guesses at it. */
const NOT_TURNS = /^(?:words|alternatives|n_?best)$/i;
/** No word takes this many seconds, so such times are milliseconds. */
const LONGEST_WORD = 20;

/** The list of rows in an object such as `{"turns": [...]}`, unless the object is a row itself. */
export function rowsWithin(content: JsonObject, options: ReadOptions, depth = 0): JsonObject[] | undefined {
  if (columnFor('speaker', namesIn(content), options) && textColumn(namesIn(content), options))
    return undefined;
  const lists = Object.entries(content).flatMap(([key, value]) => {
    if (isObject(value) && depth < DEEPEST) return [rowsWithin(value, options, depth + 1) ?? []];
    const isRows =
      !NOT_TURNS.test(key) &&
      Array.isArray(value) &&
      value.every(isObject) &&
      textColumn(namesIn(value[0] ?? {}), options);
    return isRows ? [value] : [];
  });
  const filled = lists.filter(({ length }) => length > 0);
  return filled.find(([row]) => columnFor('speaker', namesIn(row), options)) ?? filled[0];
}

export function areOfTurn(names: readonly string[], options: ReadOptions): boolean {
  const voice = columnFor('speaker', names, options) ?? columnFor('role', names, options);
  return voice !== undefined && textColumn(names, options) !== undefined;
}

/** Whether the row is a conversation with a list of turns, and has no text of its own. */
export function holdsTurns(row: JsonObject, options: ReadOptions): boolean {
  const text = Object.values(row)[namesIn(row).indexOf(textColumn(namesIn(row), options) ?? '')];
  const hasText = typeof text === 'string' || (Array.isArray(text) && !isObject(text[0]));
  return !hasText && areOfTurn(namesIn(rowsWithin(row, options)?.[0] ?? {}), options);
}

/** A row for each turn, with its conversation's labels. `stem` names conversations that have no id. */
export function turnRowsOf({ line, value }: Row, stem: string, options: ReadOptions): Row[] {
  const turns = rowsWithin(value, options);
  // Such a row is reported as having no text.
  if (!turns) return [{ line, value }];
  const cellOf = (role: 'conversation' | 'id' | 'topic' | 'domain' | 'split'): unknown =>
    Object.values(value)[namesIn(value).indexOf(columnFor(role, namesIn(value), options) ?? '')];
  const shared = {
    [options.columns?.conversation ?? 'conversation']:
      cellOf('conversation') ?? cellOf('id') ?? `${stem}/${line}`,
    ...Object.fromEntries(
      (['topic', 'domain', 'split'] as const).map((role) => [options.columns?.[role] ?? role, cellOf(role)]),
    ),
  };
  return turns.map((turn) => ({ line, value: { ...shared, ...turn } }));
}

/** Whether the table has a row for each word, as aligners and captioners write. */
export function areWords(
  sample: readonly JsonObject[],
  { keyOf: { text, start, end } }: TableLayout,
): boolean {
  if (text === undefined || start === undefined || end === undefined || sample.length < 10) return false;
  return sample.every(
    (row) => /^\s*[^\s\p{sc=Han}]{0,30}\s*$/u.test(String(row[text])) && Number(row[end]) >= 0,
  );
}

/** A row for each run of one speaker's words. */
export function joinWordRows(rows: readonly Row[], { keyOf }: TableLayout): Row[] {
  const { start, end } = keyOf;
  const cell = ({ value }: Row, key = ''): string => String((value[key] as string | undefined) ?? '');
  const lengths = rows.map((row) => Number(cell(row, end)) - Number(cell(row, start))).sort((a, b) => a - b);
  const unit = lengths[lengths.length >> 1] > LONGEST_WORD ? 1000 : 1;
  return [...groupBy(rows, (row) => cell(row, keyOf.conversation)).values()].flatMap((own) =>
    turnsOfWords(
      own.map((row) => ({
        row,
        speaker: cell(row, keyOf.speaker),
        text: cell(row, keyOf.text),
        start: Number(cell(row, start)) / unit,
        end: Number(cell(row, end)) / unit,
      })),
    ).map(({ row, text }) => ({ line: row.line, value: { ...row.value, [keyOf.text!]: text } })),
  );
}
