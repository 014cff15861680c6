// Reads delimited tables as people save them, and writes plain CSV.
import { createWriteStream } from 'node:fs';
import { Readable, pipeline as connect } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { InputError, writeAtomic } from '@parlance/core';
import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseSync } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { LIMITS, describeLimit } from '../limits.js';
import { type Source, quote, readHead, readLines, readText } from './source.js';
import { withStrayQuotesQuoted } from './stray-quotes.js';

export interface CsvRow {
  line: number;
  /** Trimmed cells by column name, as `columnName` spells it. */
  cells: Record<string, string | undefined>;
}

export interface CsvShape {
  isHeader(names: string[]): boolean;
  /** Completes "the header needs …". */
  needs: string;
}

export interface Header {
  line: number;
  delimiter: string;
  names: string[];
}

const DELIMITERS = [',', ';', '\t', '|'];
const TITLE_LINES = 30;
const ROWS_AT_A_TIME = 512;
const DIALECT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  max_record_size: LIMITS.line,
};

/** "Speaker ID" and "speaker-id" are both speaker_id. */
export function columnName(header: string): string {
  return header
    .replace(/^[#\s]+/, '')
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}

export function withColumns(...required: string[]): CsvShape {
  return {
    isHeader: (names) => required.every((name) => names.includes(name)),
    needs: `the columns ${required.join(', ')}`,
  };
}

/** Most tools that part cells with tabs or bars never quote them. */
function mayBeUnquoted({ delimiter }: Header): boolean {
  return delimiter === '\t' || delimiter === '|';
}

function dialectFor(delimiter: string): Options {
  return { ...DIALECT, delimiter, ltrim: delimiter !== '\t' };
}

/** The first line that, with some delimiter, names the columns needed. Lines above it are a title. */
export function findHeader(head: string, shape: CsvShape): Header | undefined {
  let lone: Header | undefined;
  for (const [index, text] of head.split(/\r\n?|\n/, TITLE_LINES).entries()) {
    const [best] = DELIMITERS.map((delimiter) => {
      const [cells = []] = parseSync(text, { ...dialectFor(delimiter), skip_records_with_error: true });
      return { line: index + 1, delimiter, names: cells.map(columnName) };
    })
      .filter(({ names }) => shape.isHeader(names))
      .sort((one, other) => other.names.length - one.names.length);
    if (best && best.names.filter(Boolean).length > 1) return best;
    // "Transcript" alone may be the only column, or the title of a wider table.
    lone ??= best;
  }
  return lone;
}

/** The rows below the header, some at a time. Empty rows and repeats of the header are passed over. */
export async function* readCsv(source: Source, shape: CsvShape): AsyncGenerator<CsvRow[]> {
  const header = await readHeader(source, shape);
  const parser = connect(
    Readable.from(
      mayBeUnquoted(header) ? withStrayQuotesQuoted(readLines(source), header) : readText(source),
    ),
    parse(dialectFor(header.delimiter)),
    () => undefined,
  );
  let line = 1;
  let rows: CsvRow[] = [];
  try {
    for await (const record of parser as AsyncIterable<string[]>) {
      const cells = line > header.line && cellsOf(record, header, `${source.path}:${line}`);
      if (cells) rows.push({ line, cells });
      line++;
      for (const cell of record) line += cell.match(/\r\n?|\n/g)?.length ?? 0;
      if (rows.length < ROWS_AT_A_TIME) continue;
      yield rows;
      rows = [];
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause =
      error.code === 'CSV_MAX_RECORD_SIZE'
        ? `a row is longer than the limit of ${describeLimit(LIMITS.line)}. Is a quotation mark left open?`
        : `${error.message}. Put quotation marks round the cell, and double those inside it.`;
    throw new InputError(`${source.path}: ${cause}`, { cause: error });
  }
  if (rows.length > 0) yield rows;
}

export async function readAllCsv(source: Source, shape: CsvShape): Promise<CsvRow[]> {
  const all: CsvRow[] = [];
  for await (const rows of readCsv(source, shape)) all.push(...rows);
  return all;
}

async function readHeader(source: Source, shape: CsvShape): Promise<Header> {
  const head = await readHead(source);
  const header = findHeader(head, shape);
  if (!header) {
    const first = /\S[^\r\n]*/.exec(head)?.[0];
    const found = first ? `It starts with ${quote(first)}.` : 'The file is empty.';
    throw new InputError(`${source.path}: no header found. It needs ${shape.needs}. ${found}`);
  }
  const repeated = header.names.find((name, index) => name && header.names.indexOf(name) < index);
  if (repeated) {
    throw new InputError(
      `${source.path}:${header.line}: two columns are named ${quote(repeated)}. Rename one.`,
    );
  }
  return header;
}

function cellsOf(record: string[], { names, delimiter }: Header, where: string): CsvRow['cells'] | undefined {
  const values = record.map((cell) => cell.trim());
  // Markdown draws a rule below the header.
  if (values.every((value) => !value || (delimiter === '|' && /^:?-+:?$/.test(value)))) return undefined;
  const isHeaderAgain = names.every((name, column) => {
    const value = values[column] ?? '';
    return value.length <= name.length + 2 && columnName(value) === name;
  });
  if (isHeaderAgain) return undefined;
  if (values.slice(names.length).some(Boolean)) {
    throw new InputError(
      `${where}: the row has ${values.length} cells and the header ${names.length}. ` +
        `Put quotation marks round a cell that holds ${quote(delimiter)}.`,
    );
  }
  // The parser lets stray quotation marks pass, so one left open would swallow the rows below it.
  if (values.some((value) => value[0] === '"' && /[\r\n]/.test(value) && value.split('"').length % 2 === 0)) {
    throw new InputError(
      `${where}: a quotation mark is left open. Close it, and double those inside the cell.`,
    );
  }
  const cells = Object.create(null) as CsvRow['cells'];
  names.forEach((name, column) => {
    if (name) cells[name] = values[column] ?? '';
  });
  return cells;
}

/** What a spreadsheet would run as a formula, after any apostrophes that already guard it. */
const FORMULA = /^'*(?:[=@]|[+-][\w.-]*[^\w.-])/;

export function guardText(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

export function unguardText(cell: string): string {
  return cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell;
}

export async function writeCsv<Row>(
  path: string,
  header: string[],
  rows: readonly Row[],
  toCells: (row: Row) => string[],
): Promise<void> {
  function* text(): Generator<string> {
    yield stringify([header]);
    for (let start = 0; start < rows.length; start += ROWS_AT_A_TIME) {
      yield stringify(rows.slice(start, start + ROWS_AT_A_TIME).map(toCells));
    }
  }
  await writeAtomic(path, (temporary) => pipeline(text, createWriteStream(temporary)));
}
