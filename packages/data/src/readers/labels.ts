// Cells of any type as ids and labels.
import { InputError } from '@parlance/core';
import type { Split } from '../document.js';
import { quote } from '../files/source.js';
import { LIMITS, describeLimit } from '../limits.js';

/** How R, pandas, SQL and spreadsheets write a missing value. Taken as a name, it would make strangers one speaker. */
const MISSING = new Set(['NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', 'None', '\\N']);
const LONGEST_MISSING = Math.max(...[...MISSING].map(({ length }) => length));

const SPLIT_NAMES = new Map<string, Split>([
  ...['train', 'training'].map((name) => [name, 'train'] as const),
  ...['dev', 'development', 'val', 'valid', 'validation'].map((name) => [name, 'dev'] as const),
  ...['test', 'testing'].map((name) => [name, 'test'] as const),
]);

const GENDERS = new Map(Object.entries({ f: 'female', woman: 'female', m: 'male', man: 'male' }));

/** Undefined for an empty cell. Throws without saying where: see `at`. */
export function toLabel(value: unknown, column: string): string | undefined {
  if (value === undefined || value === null || Number.isNaN(value)) return undefined;
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new InputError(
      `${column} is a number too long to keep exactly. Write it as text, in quotation marks.`,
    );
  }
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean')
    return String(value);
  if (typeof value !== 'string')
    throw new InputError(`${column} must be text or a number, not a list or an object.`);
  if (value.length > LIMITS.label) {
    throw new InputError(`${column} is longer than the limit of ${describeLimit(LIMITS.label)}.`);
  }
  const label = value.trim();
  if (label.at(-3) === '+' && /^\d(?:[.,]\d{1,14})?E\+\d\d$/.test(label)) {
    throw new InputError(`${column} is ${label}: a spreadsheet has rounded it. Export the column as text.`);
  }
  return label.length > LONGEST_MISSING || (label && !MISSING.has(label)) ? label : undefined;
}

export function splitNamed(name: string): Split | undefined {
  return SPLIT_NAMES.get(name.toLowerCase());
}

export function toSplit(label: string | undefined): Split | undefined {
  const split = label === undefined ? undefined : splitNamed(label);
  if (label !== undefined && !split)
    throw new InputError(`split is ${quote(label)}. Use train, dev or test.`);
  return split;
}

export function toGender(label: string | undefined): string | undefined {
  const lower = label?.toLowerCase();
  return lower && (GENDERS.get(lower) ?? lower);
}

/** Runs `convert`, and says where if it refuses its input. */
export function at<Result>(path: string, line: number | (() => number), convert: () => Result): Result {
  try {
    return convert();
  } catch (error) {
    throw error instanceof InputError
      ? new InputError(`${path}:${typeof line === 'number' ? line : line()}: ${error.message}`, {
          cause: error,
        })
      : error;
  }
}
