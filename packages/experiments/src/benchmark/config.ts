// Reads a benchmark's config: a shipped one by name, or a file.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError, checkSettings, readSettingsFile } from '@parlance/core';
import { parseOverrides, withValue } from '@parlance/train/internal';
import { z } from 'zod';
import type { Locate } from './config-parts.js';
import { type PanConfig, panSchema } from './pan/config.js';
import { type SpeechConfig, speechSchema } from './speech/config.js';

/** A checked benchmark, from `loadBenchmark`. */
export type BenchmarkConfig = SpeechConfig | PanConfig;

/** What `loadBenchmark` changes in a configuration. */
export interface BenchmarkChanges {
  /** The corpus, in place of the config's `data`. */
  data?: readonly string[];
  /** Settings as `dotted.key=value`. */
  set?: readonly string[];
  /** The names of the models to keep, and of those to leave out. */
  only?: readonly string[];
  skip?: readonly string[];
}

const SHIPPED = fileURLToPath(new URL('../../configs', import.meta.url));

/** The names that `loadBenchmark` takes in place of a file. */
export function builtInBenchmarks(): string[] {
  return readdirSync(SHIPPED).map((file) => basename(file, '.yaml'));
}

/** Paths in a config file start from that file's folder, and paths in `changes` from the current one. */
export async function loadBenchmark(
  nameOrPath: string,
  changes: BenchmarkChanges = {},
): Promise<BenchmarkConfig> {
  const path = findConfig(nameOrPath);
  const besideFile: Locate = (inner) => (isAbsolute(inner) ? inner : join(dirname(path), inner));
  const written = check(await readSettingsFile(path), besideFile, nameOrPath);
  const changed = parseOverrides(changes.set ?? []).reduce<unknown>(
    (settings, [key, value]) => withValue(settings, key, value),
    { ...written, data: changes.data ?? written.data },
  );
  const config = check(changed, (inner) => inner, `${nameOrPath} with --set`);

  const { only = [], skip = [] } = changes;
  const names = Object.keys(config.models);
  const unknown = [...only, ...skip].find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new InputError(`${nameOrPath} has no model "${unknown}". It has ${names.join(', ')}.`);
  const kept = Object.entries(config.models).filter(
    ([name]) => !skip.includes(name) && (only.length === 0 || only.includes(name)),
  );
  if (kept.length === 0) throw new InputError('--only and --skip leave no model.');
  for (const [name, { model, recipe, needs }] of kept) {
    if (!(model ?? recipe ?? needs))
      throw new InputError(`${nameOrPath}: models.${name} needs a "recipe" or a "model".`);
  }
  return { ...config, models: Object.fromEntries(kept) } as BenchmarkConfig;
}

/** A shipped name comes before a folder of that name, which is likely to hold the data. */
function findConfig(nameOrPath: string): string {
  if (existsSync(nameOrPath) && statSync(nameOrPath).isFile()) return nameOrPath;
  const shipped = builtInBenchmarks();
  if (shipped.includes(nameOrPath)) return join(SHIPPED, `${nameOrPath}.yaml`);
  throw new InputError(
    `${nameOrPath} is not a config file, nor one of the shipped configs: ${shipped.join(', ')}.`,
  );
}

function check(value: unknown, locate: Locate, source: string): BenchmarkConfig {
  return checkSettings(
    z.discriminatedUnion('kind', [speechSchema(locate), panSchema(locate)]),
    value,
    source,
  );
}
