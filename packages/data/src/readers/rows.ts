// What the rows of a table mean, whichever format holds them.
import { InputError } from '@parlance/core';
import { columnName } from '../files/csv.js';
import { type JsonObject, isObject, parseJson } from '../files/json.js';
import { type Source, placeOf, quote } from '../files/source.js';
import { squeeze } from '../text/normalise.js';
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

/** The names under which each field is found, best first. */
export const COLUMN_NAMES: Record<ColumnRole, readonly string[]> = {
  id: ['id', 'document_id', 'doc_id'],
  speaker: ['speaker', 'speaker_id', 'author', 'author_id', 'speaker_name'],
  conversation: ['conversation', 'conversation_id', 'call_id', 'call'],
  topic: ['topic', 'topic_id', 'fandom'],
  domain: ['domain'],
  gender: ['gender', 'sex'],
  role: ['role'],
  split: ['split'],
  text: ['text', 'utterance', 'transcript'],
  utterances: ['utterances'],
};
const TIME_COLUMNS = ['start', 'start_time'];
const DERIVED_COLUMNS = ['utterance_count', 'word_count', 'text_hash', '__index_level_0__'];

interface Layout {
  keys: string[];
  keyOf: Partial<Record<ColumnRole, string>>;
  /** Keys that go to `meta`, with their names there. */
  extras: [key: string, name: string][];
  isTimed: boolean;
}

export function namesFor(role: ColumnRole, { columns }: ReadOptions): readonly string[] {
  const chosen = columns?.[role];
  return chosen === undefined ? COLUMN_NAMES[role] : [columnName(chosen)];
}

export function hasText(names: readonly string[], options: ReadOptions): boolean {
  return [...namesFor('text', options), ...namesFor('utterances', options)].some((name) =>
    names.includes(name),
  );
}

export async function* readRows(
  source: Source,
  batches: AsyncIterable<Row[]> | Iterable<Row[]>,
  context: ReadContext,
): AsyncGenerator<Passage[]> {
  const unseen = new Set(COLUMN_ROLES.filter((role) => context.options.columns?.[role] !== undefined));
  let layout: Layout | undefined;
  let count = 0;
  for await (const rows of batches) {
    const passages: Passage[] = [];
    for (const row of rows) {
      const { line, value } = row;
      const passage = at(source.path, line, () => {
        const keys = Object.keys(value);
        if (layout?.keys.length !== keys.length || layout.keys.some((key, index) => key !== keys[index])) {
          layout = layoutOf(keys, context.options);
          for (const role of unseen) if (layout.keyOf[role] !== undefined) unseen.delete(role);
        }
        if (count === 0 && (layout.keyOf.text ?? layout.keyOf.utterances) === undefined) throw noText(keys);
        return passageOf(row, layout, context.options);
      });
      count++;
      if (passage.isPart && passage.speaker === undefined && layout?.keyOf.speaker !== undefined) {
        context.leaveOut('rows', 'no speaker is named', placeOf(source, line));
      } else if (passage.isPart && passage.utterances.length === 0) {
        context.leaveOut('rows', 'no text', placeOf(source, line));
      } else passages.push(passage);
    }
    yield passages;
  }
  for (const role of layout ? unseen : []) {
    throw new InputError(
      `${source.path} has no column ${quote(context.options.columns![role]!)}. It has: ${layout!.keys.join(', ')}.`,
    );
  }
}

function noText(keys: readonly string[]): InputError {
  return new InputError(
    `no column is named text or utterances. Say which holds the text with --column text=NAME. ` +
      `There are: ${keys.slice(0, 30).map(quote).join(', ')}.`,
  );
}

function layoutOf(keys: string[], options: ReadOptions): Layout {
  const names = keys.map(columnName);
  const chosen = Object.values(options.columns ?? {}).map(columnName);
  const keyOf: Layout['keyOf'] = {};
  for (const role of COLUMN_ROLES) {
    const isChosen = options.columns?.[role] !== undefined;
    const name = namesFor(role, options).find(
      (known) => names.includes(known) && (isChosen || !chosen.includes(known)),
    );
    if (name) keyOf[role] = keys[names.indexOf(name)];
  }
  if (options.columns?.text !== undefined) delete keyOf.utterances;
  const used = Object.values(keyOf);
  const extras = keys
    .map((key, index): [string, string] => [key, names[index]])
    .filter(([key, name]) => name && !used.includes(key) && !DERIVED_COLUMNS.includes(name));
  return { keys, keyOf, extras, isTimed: TIME_COLUMNS.some((name) => names.includes(name)) };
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
  const text = list ?? (keyOf.text && row[keyOf.text]);
  const isSpoken =
    conversation === undefined ? isTimed && keyOf.conversation === undefined : keyOf.speaker !== undefined;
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
