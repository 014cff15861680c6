// Tables in text, whatever their extension: JSONL, a JSON list, CSV and TSV.
import { InputError } from '@parlance/core';
import { type CsvShape, columnName, findHeader, readCsv } from '../files/csv.js';
import { isObject, parseJson, readJsonLines } from '../files/json.js';
import { type Source, extensionOf, readWhole } from '../files/source.js';
import { columnFor, isTime, namesIn, textColumn } from './columns.js';
import { type PassageReader, type Peek, type ReadOptions, linesOf } from './reader.js';
import { type Row, areOfTurn, rowsWithin } from './row-shapes.js';
import { readRows } from './rows.js';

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
    /^\s*\[\s*\{\s*"/.test(await peek.head()) ||
    rowsWithin((await peek.json()) ?? {}, peek.options) !== undefined,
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
    const text = textColumn(names, peek.options)!;
    const cell = linesOf(head).at(line)?.split(delimiter)[names.indexOf(text)];
    return /^(?:words|value|line)$/.test(text) && /^\s*[\d.]+\s*$/.test(cell ?? '') ? NO_TEXT : undefined;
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
    isTime(name) ||
    (['speaker', 'conversation', 'id'] as const).some((role) => columnFor(role, [name], options));
  const below =
    linesOf(head)
      .slice(line)
      .find((text) => text.trim()) ?? '';
  return (
    names.filter(Boolean).length > 1 &&
    names.every((name) => name.length <= 40) &&
    (delimiter === '\t' || names.some(isKnown)) &&
    (below ? below.includes(delimiter) : names.some(isTime))
  );
}

async function* csvRows(source: Source, options: ReadOptions): AsyncGenerator<Row[]> {
  for await (const rows of readCsv(source, textTable(options))) {
    yield rows.map(({ line, cells }) => ({ line, value: cells }));
  }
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
  // A count of words is no text, and the keys of objects inside a row count only if they are those of a turn.
  const [keys, inner]: string[][] = [[], []];
  let depth = 0;
  for (const [token, key, digit] of (await peek.head()).matchAll(
    /"((?:[^"\\]|\\.)*)"\s*:\s*(\d)?|"(?:[^"\\]|\\.)*"?|[{}]/g,
  )) {
    if (token === '{' || token === '}') depth += token === '{' ? 1 : -1;
    else if (key !== undefined && depth === 1 && !(digit && /^(?:words|value|line)$/.test(key)))
      keys.push(columnName(key));
    else if (key !== undefined && depth === 2 && !digit) inner.push(columnName(key));
  }
  const [own, turn] = [keys, inner].map((names) => [...new Set(names)]);
  return textColumn(own, peek.options) || areOfTurn(turn, peek.options) ? undefined : NO_TEXT;
}
