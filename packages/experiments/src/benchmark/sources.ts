// Reads a benchmark's data: a corpus file as it is, and anything else through `ingest`, once.
import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError } from '@parlance/core';
import { type Corpus, type Trial, ingest, openCorpus } from '@parlance/data';
import { contentKey } from './cache.js';
import type { Job } from './job.js';

export function dataOf(paths: string[] | undefined): string[] {
  if (paths) return paths;
  throw new InputError('Say where the corpus is, with --data.');
}

/** `pairs` are those of PAN's files, with their ids. */
export async function readSource(
  paths: string[],
  settings: { format?: string; skipUtterances?: number },
  job: Job,
): Promise<{ corpus: Corpus; pairs: Trial[] }> {
  const missing = paths.find((path) => !existsSync(path));
  if (missing) throw new InputError(`${missing}: no such file or folder.`);
  if (paths.length === 1 && paths[0].endsWith('.arrow'))
    return { corpus: await keepOpen(paths[0], job), pairs: [] };
  const inputs = ['ingested', await Promise.all(paths.map(stampOf)), settings];
  const path = job.cache.corpusPath(inputs);
  let pairs = existsSync(path) ? await job.cache.read<Trial[]>(inputs) : undefined;
  if (!pairs) {
    const report = await ingest(paths, path, { ...job.task, ...settings });
    for (const { count, unit, reason } of report.leftOut)
      job.task.onMessage?.(`Left out ${count} ${unit}: ${reason}.`);
    pairs = report.pairs;
    await job.cache.write(inputs, pairs);
  }
  return { corpus: await keepOpen(path, job, paths.join(' and ')), pairs };
}

/** `name` stands for a cached file in messages. */
export async function keepOpen(path: string, job: Job, name = path): Promise<Corpus> {
  const corpus = await openCorpus(path);
  job.opened.push(corpus);
  return { ...corpus, name };
}

/** Changes when a file at or under `path` does. It reads no content, of which PAN's large set has 11 GB. */
export async function stampOf(path: string): Promise<string> {
  const names = (await stat(path)).isDirectory() ? await readdir(path, { recursive: true }) : [''];
  const stamps = await Promise.all(
    names.sort().map(async (name) => {
      const found = await stat(join(path, name)).catch(() => undefined);
      return found?.isFile() ? [name, found.size, found.mtimeMs] : [];
    }),
  );
  return contentKey([resolve(path), stamps.flat()]);
}
