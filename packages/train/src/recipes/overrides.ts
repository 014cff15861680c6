// Changes to a recipe that is not yet checked: `extends` and `--set`.
import { InputError, messageOf } from '@parlance/core';
import { parse } from 'yaml';

export type Settings = Record<string, unknown>;
/** Lines such as `training.epochs=3`, whose values are YAML, or values by dotted key. */
export type Overrides = readonly string[] | Readonly<Settings>;

const MAX_DEPTH = 16;
const MAX_VALUES = 10_000;

export function isSettings(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** YAML's aliases can make a short file endless, so the count is of values visited. */
export function refuseOversized(settings: unknown, source: string): void {
  let values = 0;
  const visit = (value: unknown, depth: number): void => {
    if (depth > MAX_DEPTH)
      throw new InputError(`${source}: settings may be nested at most ${MAX_DEPTH} deep.`);
    if (++values > MAX_VALUES)
      throw new InputError(`${source}: a recipe may hold at most ${MAX_VALUES} values.`);
    if (typeof value === 'object' && value !== null)
      for (const inner of Object.values(value)) visit(inner, depth + 1);
  };
  visit(settings, 0);
}

/** Sections merge key by key, unless their `kind` changes. Lists are replaced. Null restores the default. */
export function merge(base: unknown, changes: unknown): unknown {
  if (!isSettings(changes)) return changes;
  const isKept = isSettings(base) && (changes.kind === undefined || changes.kind === base.kind);
  const merged = new Map(isKept ? Object.entries(base) : []);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === undefined) merged.delete(key);
    else merged.set(key, merge(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** Changes of `kind` come first, so that they do not discard the keys set beside them. */
export function parseOverrides(overrides: Overrides): [path: string[], value: unknown][] {
  const entries = Array.isArray(overrides) ? overrides.map(parseLine) : Object.entries(overrides);
  const changes = entries.map(([key, value]): [string[], unknown] => {
    const path = key.split('.');
    if (path.includes('') || path.length > MAX_DEPTH) {
      throw new InputError(`--set ${key}: write a dotted key, such as encoder.kind.`);
    }
    refuseOversized(value, `--set ${key}`);
    return [path, value];
  });
  const isKind = ([path]: [string[], unknown]): number => Number(path.at(-1) === 'kind');
  return changes.sort((one, other) => one[0].length - other[0].length || isKind(other) - isKind(one));
}

function parseLine(line: string): [string, unknown] {
  const at = line.indexOf('=');
  const text = line.slice(at + 1);
  if (at < 0 || text.trim() === '') {
    throw new InputError(
      `--set ${line}: write key=value, such as training.epochs=3. The value null restores a default.`,
    );
  }
  try {
    return [line.slice(0, at).trim(), parse(text, { logLevel: 'error' })];
  } catch (error) {
    throw new InputError(`--set ${line}: ${messageOf(error)}`, { cause: error });
  }
}

/** A copy of `settings` with the value at `path` changed. A number in the path is a place in a list. */
export function withValue(settings: unknown, path: readonly string[], value: unknown, depth = 0): unknown {
  if (depth === path.length) return value === null ? null : merge(undefined, value);
  const key = path[depth];
  const refuse = (why: string): never => {
    throw new InputError(`--set ${path.join('.')}: ${path.slice(0, depth).join('.')} ${why}.`);
  };
  if (Array.isArray(settings)) {
    const list: unknown[] = [...(settings as unknown[])];
    if (!/^\d+$/.test(key) || Number(key) > list.length)
      refuse(`is a list of ${list.length}, numbered from 0`);
    list[Number(key)] = withValue(list[Number(key)], path, value, depth + 1);
    return list.filter((item) => item !== null);
  }
  if (settings !== undefined && !isSettings(settings))
    refuse('is a single value, not a section. To replace it, also set it to null');
  const section = new Map(Object.entries(settings ?? {}));
  const changed = withValue(section.get(key), path, value, depth + 1);
  if (key === 'kind' && section.has(key) && section.get(key) !== changed) section.clear();
  if (changed === null) section.delete(key);
  else section.set(key, changed);
  return Object.fromEntries(section);
}
