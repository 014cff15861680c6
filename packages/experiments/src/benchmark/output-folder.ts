// Guards a benchmark's folder. Repeating a benchmark there is free; replacing a different result needs --force.
import { existsSync } from 'node:fs';
import { readFile, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type Lock, checkFormatVersion, tryLock } from '@parlance/core';
import { describeChanges, isRunFolder, readRun } from '@parlance/tracking';
import { REPORT_FILES, RESULTS_VERSION } from './report/write-report.js';

export const CACHE_FOLDER = 'cache';

/** What a result was made from, as results.json records it. */
export interface Inputs {
  settings: object;
  corpusHash: string;
  models: Record<string, string>;
}

export async function claimFolder(folder: string): Promise<Lock> {
  if (existsSync(folder) && !(await isBenchmarkFolder(folder))) {
    throw new InputError(
      `${folder} holds something else than a benchmark, so not even --force writes there. Choose a new or empty folder.`,
    );
  }
  const lock = await tryLock(join(folder, '.lock-benchmark'));
  if (lock) return lock;
  throw new InputError(
    `Another benchmark is writing ${folder}. Wait for it to end, or choose another --out.`,
  );
}

/** Compares as much as is known yet with the result in the folder, if there is one. */
export async function refuseOtherResult(folder: string, current: Partial<Inputs>): Promise<void> {
  const path = join(folder, REPORT_FILES.results);
  if (!existsSync(path)) return;
  const previous = await readFile(path, 'utf8')
    .then((text) => JSON.parse(text) as Partial<Inputs & { version: unknown }> | null)
    .catch(() => null);
  if (!previous) throw new InputError(`${path} is damaged. Pass --force to replace it.`);
  checkFormatVersion(path, previous.version, RESULTS_VERSION);
  const { settings, corpusHash, models } = current;
  const changes = [
    ...(settings ? describeChanges(previous.settings ?? {}, settings) : []),
    ...(corpusHash && corpusHash !== previous.corpusHash ? ['the corpus or its trials have changed'] : []),
    ...Object.entries(previous.models ?? {})
      .filter(([name, key]) => models && models[name] !== key)
      .map(([name]) => `the model ${name} has changed or is missing`),
  ];
  if (changes.length === 0) return;
  const shown = changes.length > 3 ? [...changes.slice(0, 3), `${changes.length - 3} more`] : changes;
  throw new InputError(
    `${folder} holds the result of another benchmark: ${shown.join('; ')}. Pass --force to replace it (the cache is kept), or choose another --out.`,
  );
}

async function isBenchmarkFolder(folder: string): Promise<boolean> {
  if (!(await stat(folder)).isDirectory()) return false;
  if (isRunFolder(folder)) return (await readRun(folder)).kind === 'benchmark';
  return (await readdir(folder)).every((name) => name === CACHE_FOLDER || name.startsWith('.'));
}
