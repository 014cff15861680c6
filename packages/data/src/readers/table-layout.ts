// Which of a table's columns holds what. A vague name is judged by the table's first rows, its `sample`.
import { groupBy } from '@parlance/core';
import { type JsonObject, isObject } from '../files/json.js';
import { VAGUE_NAMES, columnFor, firstOf, isEnd, isPlain, isStart, namesIn, textColumn } from './columns.js';
import { COLUMN_ROLES, type ColumnRole, type ReadOptions } from './reader.js';

export interface TableLayout {
  keys: string[];
  keyOf: Partial<Record<ColumnRole | 'start' | 'end', string>>;
  /** Keys that go to `meta`, with their names there. */
  extras: [key: string, name: string][];
  /** The rows are in the order of a recording. */
  isTimed: boolean;
  /** The speakers are told apart by their channel or their role, which name nobody. */
  isLocal: boolean;
}

const DERIVED = ['utterance_count', 'word_count', 'text_hash', '__index_level_0__'];
/** As pyannote and Amazon number the voices of one recording. */
const DIARISED = /^(?:SPEAKER_0\d|spk_\d)$/;

export function layoutOf(row: JsonObject, sample: readonly JsonObject[], options: ReadOptions): TableLayout {
  const [keys, names] = [Object.keys(row), namesIn(row)];
  const keyNamed = (name: string | undefined): string | undefined =>
    name === undefined ? name : keys[names.indexOf(name)];
  const holds = (key: string | undefined, pattern: RegExp, own = sample[0]): boolean =>
    key !== undefined && !isObject(own[key]) && pattern.test(String((own[key] as string | undefined) ?? ''));

  const keyOf: TableLayout['keyOf'] = {};
  for (const role of COLUMN_ROLES) keyOf[role] = keyNamed(columnFor(role, names, options));
  if (options.columns?.text !== undefined) keyOf.utterances = undefined;
  if ((keyOf.text ?? keyOf.utterances) === undefined) {
    const text = keyNamed(textColumn(names, options));
    // A line or a value may as well be a number.
    if (sample.some((own) => holds(text, /\p{L}/u, own))) keyOf.text = text;
  }

  const isRange = ['from', 'to'].every((name) => holds(keyNamed(name), /^\d[\d:.,]*$/));
  const times = isRange ? ['from', 'to'] : [names.find(isStart), names.find(isEnd)];
  const isTimed =
    times[0] !== undefined ||
    names.includes('turn') ||
    (names.includes('offset') && names.includes('duration') && !firstOf(VAGUE_NAMES.file, names)) ||
    // With a date, it may as well say when a document was written.
    holds(keyNamed(firstOf(VAGUE_NAMES.clock, names)), /^\[?\d\d?:\d\d/) ||
    (keyOf.id === undefined && sample.every((own) => holds(keyOf.speaker, DIARISED, own)));

  const free = names.filter(
    (name, index) => !Object.values(keyOf).includes(keys[index]) && !times.includes(name),
  );
  const file = keyNamed(firstOf(VAGUE_NAMES.file, free));
  if (file !== undefined && namesRecordings(sample, file, isTimed)) keyOf.conversation ??= file;

  const mayBeTurns =
    keyOf.speaker === undefined && keyOf.utterances === undefined && options.rows !== 'documents';
  const areTurns = isTimed || options.rows === 'utterances' || keyOf.conversation !== undefined;
  const wanted = [...VAGUE_NAMES.person, ...(areTurns ? VAGUE_NAMES.voice : [])];
  const voice = mayBeTurns
    ? firstOf(wanted, [...free, ...names.filter((name) => name === 'role')])
    : undefined;
  const isVoice = voice !== undefined && takesTurns(sample, keyNamed(voice)!, keyOf.conversation, options);
  if (isVoice) keyOf.speaker = keyNamed(voice);

  const used = Object.values(keyOf);
  const extras = keys
    .map((key, index): [string, string] => [key, names[index]])
    .filter(([key, name]) => name && !used.includes(key) && !DERIVED.includes(name));
  [keyOf.start, keyOf.end] = times.map(keyNamed);
  return { keys, keyOf, extras, isTimed, isLocal: isVoice && (voice === 'role' || voice === 'channel') };
}

/** A table of documents may name each one's own file, so a file is a conversation only where rows share it. */
function namesRecordings(sample: readonly JsonObject[], key: string, isTimed: boolean): boolean {
  const files = new Set(sample.map((row) => row[key]));
  return [...files].every(isName) && (isTimed || files.size < sample.length);
}

/** Whether no row has a speaker, and one conversation has several of the column's values, one of them twice. */
function takesTurns(
  sample: readonly JsonObject[],
  key: string,
  conversation = '',
  options: ReadOptions,
): boolean {
  const conversations = [...groupBy(sample, (row) => row[conversation] ?? '').values()];
  return (
    conversations.some((own) => {
      const voices = new Set(own.map((row) => row[key]));
      return voices.size > 1 && voices.size < own.length && [...voices].every(isName);
    }) && !sample.some((row) => columnFor('speaker', namesIn(row), options))
  );
}

function isName(cell: unknown): boolean {
  return typeof cell !== 'object' || cell === null;
}

/** The columns whose being ignored may surprise. */
export function unusedIn({ extras, keyOf }: TableLayout): string[] {
  const isExpected = ([key, name]: [string, string]): boolean =>
    isPlain(name) ||
    key === keyOf.start ||
    key === keyOf.end ||
    (name === 'channel' && keyOf.speaker !== undefined);
  return extras.filter((extra) => !isExpected(extra)).map(([key]) => key);
}
