// The splits that a run made for a corpus that lacked them.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, checkSettings, writeJsonAtomic } from '@parlance/core';
import { type Corpus, SPLITS, type Split } from '@parlance/data';
import { z } from 'zod';

const SPLITS_FILE = 'splits.json';
const ids = z.array(z.string());
const splitsSchema = z.object({ version: z.literal(1), train: ids, dev: ids, test: ids });

/** Lists the ids of each split, if the run had to make any. */
export async function recordSplits(folder: string, given: Corpus, split: Corpus): Promise<void> {
  const path = join(folder, SPLITS_FILE);
  if (given.entries.every((entry, row) => entry.split === split.entries[row].split))
    return rm(path, { force: true });
  const lists = SPLITS.map((name) => [name, split.rowsIn(name).map((row) => split.entries[row].id)]);
  await writeJsonAtomic(path, { format: 'parlance-splits', version: 1, ...Object.fromEntries(lists) });
}

/** A resumed run keeps its own splits, even if this release would make others. */
export async function recordedSplits(
  folder: string,
  corpus: Corpus,
): Promise<(Split | undefined)[] | undefined> {
  const path = join(folder, SPLITS_FILE);
  if (!existsSync(path)) return undefined;
  const text = await readFile(path, 'utf8');
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${path} is damaged. Delete it, and the splits are made again.`, { cause: error });
  }
  const lists = checkSettings(splitsSchema, parsed, path);
  const splitOf = new Map(SPLITS.flatMap((name) => lists[name].map((id) => [id, name] as const)));
  // Opening the run then says that the corpus is another.
  if ([...splitOf.keys()].some((id) => corpus.rowOf(id) === undefined)) return undefined;
  return corpus.entries.map(({ id }) => splitOf.get(id));
}
