// What the rows of a table mean, whichever format holds them.
import { InputError } from '@parlance/core';
import { type JsonObject, isObject, parseJson } from '../files/json.js';
import { type Source, placeOf, quote } from '../files/source.js';
import { squeeze } from '../text/normalise.js';
import { type Layout, layoutOf, unusedIn } from './columns.js';
import { markupIn } from './doubts.js';
import { joinText } from './join-text.js';
import { at, toGender, toLabel, toSplit } from './labels.js';
import {
  COLUMN_ROLES,
  type ColumnRole,
  type Passage,
  type ReadContext,
  type ReadOptions,
  linesOf,
} from './reader.js';

export interface Row {
  /** The line or, in a format without lines, the row's number. */
  line: number;
  value: JsonObject;
}

export async function* readRows(
  source: Source,
  batches: AsyncIterable<Row[]> | Iterable<Row[]>,
  context: ReadContext,
): AsyncGenerator<Passage[]> {
  const { options } = context;
  const unseen = new Set(COLUMN_ROLES.filter((role) => options.columns?.[role] !== undefined));
  const unused = new Set<string>();
  let sample: JsonObject[] | undefined;
  let layout: Layout | undefined;
  let previous: Passage | undefined;
  let [count, unnamed, line] = [0, 0, 0];
  const passagesOf = (rows: readonly Row[]): Passage[] => {
    const passages: Passage[] = [];
    for (const row of rows) {
      line = row.line;
      if (!layout || !hasKeys(row.value, layout.keys)) {
        layout = layoutOf(row.value, (sample ??= rows.map(({ value }) => value)), options);
        for (const role of unseen) if (layout.keyOf[role] !== undefined) unseen.delete(role);
        for (const name of unusedIn(layout)) if (unused.size < NAMES_SHOWN) unused.add(name);
      }
      if (count++ === 0 && (layout.keyOf.text ?? layout.keyOf.utterances) === undefined)
        throw noText(layout.keys);
      const passage = passageOf(row, layout, options);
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
  { keyOf, extras, isTimed }: Layout,
  options: ReadOptions,
): Passage {
  const id = labelIn(row, keyOf.id, 'id');
  const speaker = labelIn(row, keyOf.speaker, 'speaker');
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
    : list === undefined && !Array.isArray(text) && isSpoken && (speaker !== undefined || id === undefined);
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

function metaOf(row: JsonObject, extras: Layout['extras']): JsonObject | undefined {
  const entries = extras.flatMap(([key, name]): [string, unknown][] => {
    const value = row[key];
    const nested =
      name === 'meta' && typeof value === 'string' && value[0] === '{' ? parseJson(value, 'meta') : value;
    if (name === 'meta' && isObject(nested)) return Object.entries(nested);
    return value === null || value === undefined || value === '' ? [] : [[name, value]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
