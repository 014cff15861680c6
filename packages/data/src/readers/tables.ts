// Tables in text, whatever their extension: JSONL, a JSON list, CSV and TSV.
import { InputError } from '@parlance/core';
import { type CsvShape, columnName, findHeader, readCsv } from '../files/csv.js';
import { type JsonObject, isObject, parseJson, readJsonLines } from '../files/json.js';
import { type Source, extensionOf, readWhole } from '../files/source.js';
import { columnFor, isStartColumn, textColumn } from './columns.js';
import { type PassageReader, type Peek, type ReadOptions, linesOf } from './reader.js';
import { type Row, readRows } from './rows.js';

const NO_TEXT = 'a table with no text column (see --column)';

export const jsonLinesReader: PassageReader = {
  kind: 'table',
  extensions: ['jsonl', 'ndjson'],
  // pandas and Spark give JSON Lines the extension .json.
  hasAnyExtension: true,
  recognises: async (source, peek) =>
    /^(?:jsonl|ndjson)$/.test(extensionOf(source)) ||
    /^\s*\{[ \t]*"[^\r\n]*(?:\}[ \t]*[\r\n]|$)/.test(await peek.head()),
  passesOver: lacksTextKey,
  read: (source, context) => readRows(source, readJsonLines(source), context),
};

export const jsonReader: PassageReader = {
  kind: 'table',
  extensions: ['json'],
  hasAnyExtension: true,
  recognises: async (_, peek) =>
    /^\s*\[\s*\{\s*"/.test(await peek.head()) || rowsWithin(await peek.json(), peek.options) !== undefined,
  passesOver: async (source, peek) => ((await peek.json()) ? undefined : lacksTextKey(source, peek)),
  async *read(source, context) {
    const content = parseJson(await readWhole(source), source.path);
    const within = isObject(content) ? rowsWithin(content, context.options) : undefined;
    // One object around rows without ids of conversations is a transcript, as many services write them.
    const isTranscript =
      within &&
      !columnFor('conversation', namesIn(within[0])) &&
      !columnFor('utterances', namesIn(within[0]));
    const options = isTranscript
      ? { ...context.options, rows: context.options.rows ?? 'utterances' }
      : context.options;
    yield* readRows(source, [numberedRows(within ?? content, source)], { ...context, options });
  },
};

export const csvReader: PassageReader = {
  kind: 'table',
  extensions: ['csv', 'tsv'],
  otherNames: ['tsv'],
  hasAnyExtension: true,
  recognises: async (source, peek) =>
    /^[ct]sv$/.test(extensionOf(source)) || isTable(await peek.head(), peek.options),
  async passesOver(_, peek) {
    const head = await peek.head();
    const header = findHeader(head, textTable(peek.options));
    if (!header) return NO_TEXT;
    // A list of calls may count the words of each.
    const { line, delimiter, names } = header;
    const cell = linesOf(head).at(line)?.split(delimiter)[names.indexOf('words')];
    return textColumn(names, peek.options) === 'words' && /^\s*\d+\s*$/.test(cell ?? '')
      ? NO_TEXT
      : undefined;
  },
  read: (source, context) => readRows(source, csvRows(source, context.options), context),
};

function textTable(options: ReadOptions): CsvShape {
  const chosen = options.columns?.text ?? options.columns?.utterances;
  return {
    isHeader: (names) => textColumn(names, options) !== undefined,
    needs: `a column named ${chosen ?? 'text or utterances (or pass --column text=NAME)'}`,
  };
}

/** Excel saves tables as .txt, and so do corpora. A sentence may hold ", speech," too, so more must fit. */
export function isTable(head: string, options: ReadOptions): boolean {
  const header = findHeader(head, textTable(options));
  if (!header) return false;
  const { line, delimiter, names } = header;
  const isKnown = (name: string): boolean =>
    isStartColumn(name) ||
    (['speaker', 'conversation', 'id'] as const).some((role) => columnFor(role, [name], options));
  const below =
    linesOf(head)
      .slice(line)
      .find((text) => text.trim()) ?? '';
  return (
    names.filter(Boolean).length > 1 &&
    names.every((name) => name.length <= 40) &&
    (delimiter === '\t' || names.some(isKnown)) &&
    below.includes(delimiter)
  );
}

async function* csvRows(source: Source, options: ReadOptions): AsyncGenerator<Row[]> {
  for await (const rows of readCsv(source, textTable(options))) {
    yield rows.map(({ line, cells }) => ({ line, value: cells }));
  }
}

function namesIn(row: JsonObject): string[] {
  return Object.keys(row).map(columnName);
}

/** The list of rows in an object such as `{"turns": [...]}`, unless the object is a row itself. */
function rowsWithin(content: JsonObject | undefined, options: ReadOptions): JsonObject[] | undefined {
  if (!content || (columnFor('speaker', namesIn(content), options) && textColumn(namesIn(content), options)))
    return undefined;
  const lists = Object.entries(content).flatMap(([key, value]) => {
    const isRows =
      key !== 'words' && Array.isArray(value) && isObject(value[0]) && textColumn(namesIn(value[0]), options);
    return isRows ? [value as JsonObject[]] : [];
  });
  return lists.find(([row]) => columnFor('speaker', namesIn(row), options)) ?? lists[0];
}

function numberedRows(rows: unknown, { path }: Source): Row[] {
  if (!Array.isArray(rows) || !rows.every(isObject)) {
    throw new InputError(`${path} must hold a list of objects, one for each row.`);
  }
  return rows.map((value, index) => ({ line: index + 1, value }));
}

export async function* jsonArrayRows(source: Source): AsyncGenerator<Row[]> {
  yield numberedRows(parseJson(await readWhole(source), source.path), source);
}

/** Whether JSON that turned up in a folder is about something else, such as a list of calls. */
async function lacksTextKey(_: Source, peek: Peek): Promise<string | undefined> {
  // Only a row's own keys count, not those of the objects inside it, nor a count of words.
  const keys: string[] = [];
  let depth = 0;
  for (const [token, key, digit] of (await peek.head()).matchAll(
    /"((?:[^"\\]|\\.)*)"\s*:\s*(\d)?|"(?:[^"\\]|\\.)*"?|[{}]/g,
  )) {
    if (token === '{' || token === '}') depth += token === '{' ? 1 : -1;
    else if (key !== undefined && depth === 1 && !(digit && key === 'words')) keys.push(columnName(key));
  }
  return textColumn([...new Set(keys)], peek.options) === undefined ? NO_TEXT : undefined;
}
