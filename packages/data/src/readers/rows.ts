// What the rows of a table mean, whichever format holds them.
import { InputError } from '@parlance/core';
import { type JsonObject, isObject, parseJson } from '../files/json.js';
import { type Source, placeOf, quote, stemOf } from '../files/source.js';
import { squeeze } from '../text/normalise.js';
import { markupIn } from './doubts.js';
import { joinText } from './join-text.js';
import { at, toGender, toLabel, toSplit } from './labels.js';
import { plainLabel } from './lines/split-line.js';
import { MARK, markTimes, withoutMarks } from './lines/time-marks.js';
import {
  COLUMN_ROLES,
  type ColumnRole,
  type Passage,
  type ReadContext,
  type ReadOptions,
  linesOf,
} from './reader.js';
import { type Row, areWords, holdsTurns, joinWordRows, turnRowsOf } from './row-shapes.js';
import { type TableLayout, layoutOf, unusedIn } from './table-layout.js';
import { isUnknownVoice } from './voice-labels.js';

export async function* readRows(
  source: Source,
  batches: AsyncIterable<Row[]> | Iterable<Row[]>,
  context: ReadContext,
): AsyncGenerator<Passage[]> {
  const { options } = context;
  const unseen = new Set(COLUMN_ROLES.filter((role) => options.columns?.[role] !== undefined));
  const unused = new Set<string>();
  let sample: JsonObject[] | undefined;
  let habits: Habits | undefined;
  const layouts: TableLayout[] = [];
  let layout: TableLayout | undefined;
  let previous: Passage | undefined;
  let [count, unnamed, line] = [0, 0, 0];
  const passagesOf = (given: readonly Row[]): Passage[] => {
    if (given.length === 0) return [];
    habits ??= habitsOf(given, source, options);
    const rows = habits.reshape(given);
    const passages: Passage[] = [];
    for (const row of rows) {
      line = row.line;
      if (!layout || !hasKeys(row.value, layout.keys)) {
        layout = layouts.find(({ keys }) => hasKeys(row.value, keys));
        layout ??= layoutOf(row.value, (sample ??= rows.map(({ value }) => value)), options);
        if (layouts.length < LAYOUTS_KEPT && !layouts.includes(layout)) layouts.push(layout);
        for (const role of unseen) if (layout.keyOf[role] !== undefined) unseen.delete(role);
        for (const name of unusedIn(layout)) if (unused.size < NAMES_SHOWN) unused.add(name);
      }
      if (count++ === 0 && (layout.keyOf.text ?? layout.keyOf.utterances) === undefined)
        throw noText(layout.keys);
      const passage = passageOf(row, layout, options);
      if (habits.hasTimes) passage.utterances = passage.utterances.map(withoutTimes).filter(Boolean);
      if (
        passage.isPart &&
        options.unnamed === 'previous' &&
        previous?.conversation === passage.conversation
      ) {
        passage.speaker ??= previous?.speaker;
      }
      previous = passage;
      if (passage.isPart && passage.speaker === undefined && layout.keyOf.speaker !== undefined) {
        context.leaveOut('rows', 'no speaker is named', placeOf(source, line));
        if (passage.utterances.length > 0) unnamed++;
      } else if (passage.isPart && passage.utterances.length === 0) {
        context.leaveOut('rows', 'no text', placeOf(source, line));
      } else if (
        passage.isPart &&
        passage.utterances[0][0] === '(' &&
        PAUSE.test(passage.utterances.join())
      ) {
        context.leaveOut('rows', 'a pause', placeOf(source, line));
      } else passages.push(passage);
    }
    return passages;
  };
  for await (const rows of batches) {
    const isFirst = count === 0;
    const passages = at(
      source.path,
      () => line,
      () => passagesOf(rows),
    );
    if (isFirst && layout) checkFirstRows(passages, unused, source, context);
    yield passages;
  }
  for (const role of layout ? unseen : []) {
    throw new InputError(
      `${source.path} has no column ${quote(options.columns![role]!)}. It has: ${layout!.keys.join(', ')}.`,
    );
  }
  noteUnused(unused, source, context);
  if (2 * unnamed > count) {
    context.doubt(
      `${source.path}: ${unnamed} of its ${count} rows name no speaker, and were left out. If a name stands only ` +
        'where the speaker changes, pass --unnamed previous.',
    );
  }
}

const NAMES_SHOWN = 20;
/** Rows of JSON may leave keys out, and so have several. */
const LAYOUTS_KEPT = 32;
const PAUSE = /^\((?:pause )?\d{1,4}\.\d{1,4}\)$/;

/** What a table's first rows say of all its rows. */
interface Habits {
  reshape(rows: readonly Row[]): readonly Row[];
  /** The text has time marks in it. */
  hasTimes: boolean;
}

function habitsOf(first: readonly Row[], source: Source, options: ReadOptions): Habits {
  const isNested = options.rows !== 'documents' && holdsTurns(first[0].value, options);
  const flatten = (rows: readonly Row[]): readonly Row[] =>
    isNested ? rows.flatMap((row) => turnRowsOf(row, stemOf(source), options)) : rows;
  const sample = flatten(first).map(({ value }) => value);
  const layout = layoutOf(sample[0], sample, options);
  const texts = sample.map((row) => row[layout.keyOf.text ?? '']).filter((text) => typeof text === 'string');
  const timed = texts.filter(
    (text) => markTimes(text.slice(0, 200)).startsWith(MARK) || markTimes(text.slice(-200)).endsWith(MARK),
  );
  const isByWord = options.rows !== 'documents' && areWords(sample, layout);
  return {
    reshape: (rows) => (isByWord ? joinWordRows(flatten(rows), layout) : flatten(rows)),
    hasTimes: timed.length > 1 && 2 * timed.length > texts.length,
  };
}

function withoutTimes(text: string): string {
  return squeeze(withoutMarks(markTimes(text)));
}

/** A turn's speaker may be an object with a name, or written as in a transcript: "**Ana:**". */
function voiceIn(row: JsonObject, key: string | undefined): string | undefined {
  const cell = key === undefined ? undefined : row[key];
  const label = toLabel(isObject(cell) ? (cell.name ?? cell.id ?? cell) : cell, 'speaker');
  if (label?.endsWith('?') && isUnknownVoice(label)) return undefined;
  const isDecorated = label !== undefined && (label[0] === '*' || label[0] === '[' || label.endsWith(':'));
  return isDecorated ? plainLabel(label.replace(/:(?=\**$)/, '')) || label : label;
}

/** Quicker than making a list of every row's keys. */
function hasKeys(row: JsonObject, keys: readonly string[]): boolean {
  let index = 0;
  for (const key in row) if (key !== keys[index++]) return false;
  return index === keys.length;
}

function noText(keys: readonly string[]): InputError {
  return new InputError(
    `no column is named text or utterances. Say which holds the text with --column text=NAME. ` +
      `There are: ${keys.slice(0, 30).map(quote).join(', ')}.`,
  );
}

/** Somebody chose what a table's text is, so it only gets a warning for looking like markup. */
function checkFirstRows(
  passages: readonly Passage[],
  unused: Set<string>,
  source: Source,
  context: ReadContext,
): void {
  const markup = markupIn(passages.flatMap(({ utterances }) => utterances));
  if (markup) context.once('markup in a table', () => context.note(`${source.path}: ${markup}`));
  noteUnused(unused, source, context);
}

function noteUnused(unused: Set<string>, source: Source, context: ReadContext): void {
  const names = [...unused].filter(
    (name) => context.once(`the column ${name}`, () => source.path) === source.path,
  );
  unused.clear();
  if (names.length === 0) return;
  context.note(
    `${source.path}: these columns were not taken as text or labels: ${names.map(quote).join(', ')}. ` +
      'If one is, say so, as in --column conversation=NAME.',
  );
}

function labelIn(row: JsonObject, key: string | undefined, role: ColumnRole): string | undefined {
  return key === undefined ? undefined : toLabel(row[key], role);
}

function passageOf(
  { line, value: row }: Row,
  { keyOf, extras, isTimed, isLocal }: TableLayout,
  options: ReadOptions,
): Passage {
  const id = labelIn(row, keyOf.id, 'id');
  const isTurn = isTimed || (keyOf.conversation !== undefined && keyOf.id === undefined);
  const speaker = isTurn ? voiceIn(row, keyOf.speaker) : labelIn(row, keyOf.speaker, 'speaker');
  const conversation = labelIn(row, keyOf.conversation, 'conversation');
  const list = (keyOf.utterances && row[keyOf.utterances]) || undefined;
  const cell = list ?? (keyOf.text && row[keyOf.text]);
  const text = keyOf.text === 'words' && list === undefined && Array.isArray(cell) ? joinedWords(cell) : cell;
  const isSpoken =
    conversation === undefined
      ? isTimed && keyOf.conversation === undefined
      : isTimed || keyOf.speaker !== undefined;
  const isPart = options.rows
    ? options.rows === 'utterances'
    : list === undefined &&
      !Array.isArray(text) &&
      isSpoken &&
      (speaker !== undefined || id === undefined || (isTimed && /^\d+$/.test(id)));
  return {
    id,
    speaker,
    conversation,
    topic: labelIn(row, keyOf.topic, 'topic'),
    domain: labelIn(row, keyOf.domain, 'domain'),
    gender: toGender(labelIn(row, keyOf.gender, 'gender')),
    role: labelIn(row, keyOf.role, 'role'),
    split: toSplit(labelIn(row, keyOf.split, 'split')),
    utterances: utterancesOf(text, list !== undefined),
    isPart,
    isLocal: isLocal,
    line,
    meta: extras.length > 0 ? metaOf(row, extras) : undefined,
  };
}

/** A list of words is one utterance. Each may be an object with its times. */
function joinedWords(words: readonly unknown[]): unknown {
  const texts = words.map((word) => (isObject(word) ? (word.word ?? word.text) : word));
  return texts.every((text) => typeof text === 'string') ? joinText(texts) : words;
}

function utterancesOf(cell: unknown, isList: boolean): string[] {
  if (isList && typeof cell === 'string' && /^\[\s*(?:["']|\]$)/.test(cell)) {
    if (/^\[\s*'/.test(cell))
      throw new InputError('utterances holds a Python list. Write it with json.dumps.');
    return utterancesOf(parseJson(cell, 'utterances'), false);
  }
  if (typeof cell === 'string' && !cell.includes('\n') && !cell.includes('\r')) {
    const line = cell.trim();
    return line ? [line] : [];
  }
  const items: unknown[] = Array.isArray(cell) ? cell : typeof cell === 'string' ? linesOf(cell) : [cell];
  const utterances: string[] = [];
  for (const item of items) {
    if (item === null || item === undefined || Number.isNaN(item)) continue;
    if (typeof item !== 'string' && typeof item !== 'number' && typeof item !== 'boolean') {
      throw new InputError(
        'the text must be a string or a list of strings. For several speakers, use a row each.',
      );
    }
    const text = String(item);
    const utterance = text.includes('\n') ? squeeze(text) : text.trim();
    if (utterance) utterances.push(utterance);
  }
  return utterances;
}

function metaOf(row: JsonObject, extras: TableLayout['extras']): JsonObject | undefined {
  const entries = extras.flatMap(([key, name]): [string, unknown][] => {
    const value = row[key];
    const nested =
      name === 'meta' && typeof value === 'string' && value[0] === '{' ? parseJson(value, 'meta') : value;
    if (name === 'meta' && isObject(nested)) return Object.entries(nested);
    return value === null || value === undefined || value === '' ? [] : [[name, value]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
