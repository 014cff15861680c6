// Reads run folders. None of this needs a server or takes a lock.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type TaskOptions, isLocked, messageOf } from '@parlance/core';
import { type MetricLine, readMetricLines } from './metric-log.js';
import { RUN_FILES, type RunRecord, hasRecord, readRecord } from './record.js';

const MAX_SEARCH_DEPTH = 6;

/** A run's record, and where it was found. */
export interface StoredRun extends RunRecord {
  folder: string;
}

/** A training run whose process died without a word reads as `stopped`. */
export async function readRun(folder: string): Promise<StoredRun> {
  // The lock first: a run that ends between the two looks must not read as killed.
  const wasLocked = await isLocked(join(folder, RUN_FILES.lock));
  const record = await readRecord(folder);
  const wasKilled = record.kind === 'train' && record.status === 'running' && !wasLocked;
  return { folder, ...record, status: wasKilled ? 'stopped' : record.status };
}

/** The run's curves, in the order in which they were logged. */
export async function readMetrics(folder: string): Promise<MetricLine[]> {
  return (await readMetricLines(join(folder, RUN_FILES.metrics))).lines;
}

/** The runs at or under `root`, parents before their children. One that cannot be read gives a warning. */
export async function findRuns(root: string, options: TaskOptions = {}): Promise<StoredRun[]> {
  const runs: StoredRun[] = [];
  const warn = (error: unknown): undefined => void options.onWarning?.(messageOf(error));
  const visit = async (folder: string, depth: number): Promise<void> => {
    options.signal?.throwIfAborted();
    const run = hasRecord(folder) ? await readRun(folder).catch(warn) : undefined;
    if (run) runs.push(run);
    if (run?.kind === 'train' || depth === MAX_SEARCH_DEPTH) return;
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
      if (depth === 0) throw new InputError(`${root} is not a folder that can be read.`, { cause: error });
      return warn(error);
    });
    const names = (entries ?? [])
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
      .map((entry) => entry.name);
    for (const name of names.sort()) await visit(join(folder, name), depth + 1);
  };
  await visit(root, 0);
  return runs;
}
