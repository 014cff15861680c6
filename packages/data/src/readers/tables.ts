// Tables in text: JSONL, a JSON array, CSV and TSV.
import { InputError } from '@parlance/core';
import { type CsvShape, readCsv } from '../files/csv.js';
import { isObject, parseJson, readJsonLines } from '../files/json.js';
import { type Source, extensionOf, readWhole } from '../files/source.js';
import type { ReadOptions, Reader } from './reader.js';
import { type Row, hasText, readRows } from './rows.js';

export const jsonLinesReader: Reader = {
  kind: 'table',
  extensions: ['jsonl', 'ndjson', 'json'],
  // pandas and Spark give JSON Lines the extension .json.
  recognises: async (source, head) =>
    extensionOf(source) !== 'json' || /^\s*\{.*(?:\}[ \t]*[\r\n]|$)/.test(await head()),
  read: (source, context) => readRows(source, readJsonLines(source), context),
};

export const jsonReader: Reader = {
  kind: 'table',
  extensions: ['json'],
  recognises: async (_, head) => /^\s*\[\s*\{/.test(await head()),
  read: (source, context) => readRows(source, jsonArrayRows(source), context),
};

export const csvReader: Reader = {
  kind: 'table',
  extensions: ['csv', 'tsv'],
  recognises: () => true,
  read: (source, context) => readRows(source, csvRows(source, context.options), context),
};

export function textTable(options: ReadOptions): CsvShape {
  const chosen = options.columns?.text ?? options.columns?.utterances;
  return {
    isHeader: (names) => hasText(names, options),
    needs: `a column named ${chosen ?? 'text or utterances (or pass --column text=NAME)'}`,
  };
}

async function* csvRows(source: Source, options: ReadOptions): AsyncGenerator<Row[]> {
  for await (const rows of readCsv(source, textTable(options))) {
    yield rows.map(({ line, cells }) => ({ line, value: cells }));
  }
}

export async function* jsonArrayRows(source: Source): AsyncGenerator<Row[]> {
  const rows = parseJson(await readWhole(source), source.path);
  if (!Array.isArray(rows) || !rows.every(isObject)) {
    throw new InputError(`${source.path} must hold a list of objects, one for each row.`);
  }
  yield rows.map((value, index) => ({ line: index + 1, value }));
}
