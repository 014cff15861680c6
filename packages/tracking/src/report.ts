// Records a sweep or a benchmark as a run. In MLflow it is the parent of the training runs inside its folder.
import { join } from 'node:path';
import { InputError, type TaskOptions, waitForLock } from '@parlance/core';
import { startMirror } from './mlflow/mirror.js';
import { newRecord } from './provenance.js';
import { RUN_FILES, type RunStatus, hasRecord, readRecord, unlessDamaged, writeRecord } from './record.js';
import { describeChanges } from './flatten.js';

/** The state of a sweep or a benchmark. */
export interface Report {
  kind: 'sweep' | 'benchmark';
  /** Plain data. Its keys become MLflow's params, which cannot change: other settings make another run. */
  settings: object;
  status: RunStatus;
  corpusHash?: string;
  summary?: Record<string, number>;
  /** Files to send to MLflow, relative to the folder. They must hold no transcript text. */
  artifacts?: string[];
}

/** Writes or updates the folder's run.json and mirrors it. Call it as the work starts, and again as it ends. */
export async function logReport(folder: string, report: Report, options: TaskOptions = {}): Promise<void> {
  const { kind, status, corpusHash, summary = {}, artifacts = [] } = report;
  const recipe = { ...report.settings };
  const previous = hasRecord(folder) ? await readRecord(folder).catch(unlessDamaged) : undefined;
  if (previous && previous.kind !== kind) {
    throw new InputError(`${folder} holds a ${previous.kind} run. Choose another folder.`);
  }
  const lock = await waitForLock(join(folder, RUN_FILES.lock));
  try {
    const found = hasRecord(folder) ? await readRecord(folder).catch(unlessDamaged) : undefined;
    const isSame =
      found && found.corpusHash === corpusHash && describeChanges(found.recipe, recipe).length === 0;
    const record = isSame ? found : await newRecord(folder, { kind, recipe, corpusHash });
    const isRepeat = record.status === status && describeChanges(record.summary, summary).length === 0;
    const endedAt =
      status === 'running' ? undefined : (isRepeat && record.endedAt) || new Date().toISOString();
    await writeRecord(folder, { ...record, status, summary, artifacts, endedAt });
  } finally {
    await lock.release();
  }
  await startMirror(folder, options)?.close(status === 'stopped');
}
