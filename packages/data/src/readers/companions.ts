// Finding the tables that belong to a corpus's transcripts.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Source, fileSource } from '../files/source.js';
import type { ReadContext } from './reader.js';

/** The file of this name in the folder of `source`, which may be a folder of an archive. */
export async function findBeside(
  source: Source,
  context: ReadContext,
  name: string,
): Promise<Source | undefined> {
  const paths = [name, `${name}.gz`].map((own) => join(dirname(source.path), own));
  const onDisk = paths.find((path) => existsSync(path));
  return onDisk
    ? fileSource(onDisk, source.encoding)
    : context.companions.find(({ path }) => paths.includes(path));
}

/** The inputs whose name matches. Failing that, the files at `nearby`, which are relative to the folder of `source`. */
export async function findCompanions(
  source: Source,
  context: ReadContext,
  name: RegExp,
  nearby: readonly string[],
): Promise<Source[]> {
  const given = context.companions.filter((companion) => name.test(companion.name));
  if (given.length > 0) return given;
  const paths = nearby.map((path) => join(dirname(source.path), path)).filter((path) => existsSync(path));
  return Promise.all(paths.map((path) => fileSource(path, source.encoding)));
}
