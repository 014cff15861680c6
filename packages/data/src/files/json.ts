// JSON and JSON Lines, with errors that say where.
import { InputError, messageOf } from '@parlance/core';
import { LIMITS } from '../limits.js';
import { type Source, placeOf, readLines } from './source.js';

export type JsonObject = Record<string, unknown>;

export interface JsonLine {
  line: number;
  value: JsonObject;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function parseJson(text: string, path: string, line?: number): unknown {
  let value: unknown;
  try {
    value = parsePythonJson(text);
  } catch (error) {
    throw new InputError(`${placeOf({ path }, line)}: not valid JSON (${messageOf(error)}).`, {
      cause: error,
    });
  }
  if (isDeeperThan(value, LIMITS.depth)) {
    throw new InputError(
      `${placeOf({ path }, line)}: the JSON is nested deeper than the limit of ${LIMITS.depth} levels.`,
    );
  }
  return value;
}

const STRING_OR_NOT_FINITE = /("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g;

/** Python writes NaN and Infinity, as Whisper does for a confidence. They are read as null. */
function parsePythonJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    return JSON.parse(text.replace(STRING_OR_NOT_FINITE, (_, string?: string) => string ?? 'null'));
  }
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth === 0) return true;
  if (Array.isArray(value)) return value.some((child) => isDeeperThan(child, depth - 1));
  for (const key in value) if (isDeeperThan((value as JsonObject)[key], depth - 1)) return true;
  return false;
}

/** The objects of a JSON Lines file, some at a time. Blank lines are passed over. */
export async function* readJsonLines(source: Source): AsyncGenerator<JsonLine[]> {
  for await (const lines of readLines(source)) {
    const objects: JsonLine[] = [];
    for (const { number, text } of lines) {
      // Trimming also drops the byte-order marks inside a file that was joined from several.
      const json = text.trim();
      if (!json) continue;
      const value = json[0] === '{' && json !== '{' ? parseJson(json, source.path, number) : undefined;
      if (!isObject(value)) {
        throw new InputError(`${placeOf(source, number)}: JSONL needs one whole {…} object on each line.`);
      }
      objects.push({ line: number, value });
    }
    yield objects;
  }
}

/** Whether the start of a JSON text has this key. A quotation mark inside a string is escaped, so speech cannot match. */
export function hasKey(head: string, key: string): boolean {
  return new RegExp(`[{,]\\s*"${key}"\\s*:`).test(head);
}
