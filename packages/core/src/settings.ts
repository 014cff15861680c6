// Reads settings files (YAML or JSON) and checks them against a schema, with errors that name the key.
import { readFile, stat } from 'node:fs/promises';
import { TextDecoder, getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { parse, stringify } from 'yaml';
import type { z } from 'zod';
import { writeFileAtomic } from './atomic.js';
import { InputError, codeOf, messageOf } from './errors.js';

const MAX_SETTINGS_BYTES = 1 << 20;

/** The parsed content of a YAML or JSON file, not yet checked. */
export async function readSettingsFile(path: string): Promise<unknown> {
  try {
    if ((await stat(path)).size > MAX_SETTINGS_BYTES)
      throw new Error('a settings file may hold at most 1 MB.');
    return parse(decode(await readFile(path)), { logLevel: 'error' });
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'no such file.' : messageOf(error);
    throw new InputError(`${path}: ${cause}`, { cause: error });
  }
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw new Error('this is not Unicode text. Save it as UTF-8.', { cause: error });
  }
}

/** Writes `settings` as YAML, atomically. */
export async function writeSettingsFile(path: string, settings: object): Promise<void> {
  await writeFileAtomic(path, stringify(settings, { aliasDuplicateObjects: false }));
}

/** Checks `value` and fills in defaults. `source` names where it came from. */
export function checkSettings<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  source: string,
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new InputError(`${source}: ${problems.join('; ')}`);
}
