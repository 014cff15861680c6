// Brings a server up to date with a run folder. The live mirror and `runs sync` both come through here.
import { createHash } from 'node:crypto';
import { dirname, join, resolve } from 'node:path';
import { type TaskOptions, reportProgress, waitForLock } from '@parlance/core';
import { MlflowError, type MlflowSettings, Transport } from '@parlance/core/mlflow';
import { flattenSettings } from '../flatten.js';
import { readMetricLines } from '../metric-log.js';
import { type StoredRun, readMetrics, readRun } from '../read.js';
import { RUN_FILES, type RunStatus, hasRecord } from '../record.js';
import { MlflowClient, type RemoteRun } from './client.js';
import { sendFiles } from './files.js';
import { type MlflowLink, pageOf, readLink, writeLink } from './link.js';

/** How far above a run its sweep or benchmark may lie. */
const PARENT_LEVELS = 4;

const REMOTE_STATUS: Record<RunStatus, string> = {
  running: 'RUNNING',
  // Successive halving ends weak trials this way, and they have a result.
  paused: 'FINISHED',
  stopped: 'KILLED',
  failed: 'FAILED',
  finished: 'FINISHED',
};

/** What `syncRuns` did with one run. */
export interface SyncResult {
  folder: string;
  /** The run's page in MLflow. */
  url?: string;
  /** Points of metrics.jsonl and system.jsonl, and files, that this call sent. */
  points: number;
  files: number;
  modelVersion?: string;
  /** Why the server does not have all of this run. */
  problem?: string;
}

/** Options of `syncRuns`. */
export interface SyncOptions extends TaskOptions {
  /** Send everything again, for a server that has lost data. Nothing is doubled. */
  resend?: boolean;
}

/** Sends what the server lacks of each run. One that the server refuses does not hold up the others. */
export async function syncRuns(
  folders: readonly string[],
  settings: MlflowSettings,
  options: SyncOptions = {},
): Promise<SyncResult[]> {
  const client = new MlflowClient(new Transport(settings, options));
  const results: SyncResult[] = [];
  for (const folder of folders) {
    await reportProgress(options, { task: 'syncing', done: results.length, total: folders.length });
    try {
      results.push(await syncRun(folder, client, options.resend));
    } catch (error) {
      const isAboutThisRun = error instanceof MlflowError && error.answer.code && error.answer.status === 400;
      if (!isAboutThisRun) throw error;
      results.push({ folder, points: 0, files: 0, problem: error.message });
    }
  }
  return results;
}

export async function syncRun(folder: string, client: MlflowClient, resend = false): Promise<SyncResult> {
  const parent = await findParent(folder);
  const parentRun =
    parent === undefined
      ? undefined
      : await linked(parent, client, undefined, ({ remote }) => Promise.resolve(remote));
  return linked(folder, client, parentRun?.experiment_id, async ({ run, remote, link: found }) => {
    const link = resend ? newLink(run, remote, found.server) : structuredClone(found);
    const result: SyncResult = { folder, url: pageOf(link, client.transport.settings), points: 0, files: 0 };
    if (remote.lifecycle_stage === 'deleted') {
      return { ...result, problem: 'The run was deleted in MLflow. Restore it there to sync it.' };
    }
    const state = createHash('sha256')
      .update(JSON.stringify([{ ...run, folder: undefined }, parentRun?.run_id]))
      .digest('hex');
    try {
      if (link.described !== state) await describe(client, run, remote, parentRun);
      link.described = state;
      for (const log of ['metrics', 'system'] as const) {
        const { lines, end } = await readMetricLines(join(folder, RUN_FILES[log]), link.sentBytes[log]);
        result.points += await client.logMetrics(remote.run_id, lines);
        link.sentBytes[log] = end;
      }
      if (link.completed !== state) {
        await logSummary(client, run, remote);
        await client.setStatus(
          remote.run_id,
          REMOTE_STATUS[run.status],
          run.endedAt ? Date.parse(run.endedAt) : undefined,
        );
        const { files, modelVersion, problem } = await sendFiles(client, run, remote);
        result.files = files;
        if (problem) return { ...result, problem };
        link.modelVersion = modelVersion;
        link.completed = state;
      }
      return { ...result, modelVersion: link.modelVersion };
    } finally {
      if (JSON.stringify(link) !== JSON.stringify(found)) await writeLink(folder, link);
    }
  });
}

/** Finds or creates the folder's run on the server, and does `work` as the only process that syncs the folder. */
async function linked<T>(
  folder: string,
  client: MlflowClient,
  experimentId: string | undefined,
  work: (both: { run: StoredRun; remote: RemoteRun; link: MlflowLink }) => Promise<T>,
): Promise<T> {
  const { settings, task } = client.transport;
  const lock = await waitForLock(join(folder, RUN_FILES.mirrorLock), { signal: task.signal });
  try {
    const run = await readRun(folder);
    const stored = await readLink(folder);
    // Asked by id whatever the address, because one server can have several names.
    const known = stored?.recordId === run.id ? await client.getRun(stored.runId) : undefined;
    if (stored && known)
      return await work({ run, remote: known, link: { ...stored, server: settings.server } });
    const remote = await client.findOrCreateRun(experimentId ?? (await client.experimentId()), run);
    const link = newLink(run, remote, settings.server);
    await writeLink(folder, link);
    return await work({ run, remote, link });
  } finally {
    await lock.release();
  }
}

function newLink(run: StoredRun, remote: RemoteRun, server: string): MlflowLink {
  const { experiment_id: experimentId, run_id: runId } = remote;
  return { version: 1, recordId: run.id, server, experimentId, runId, sentBytes: { metrics: 0, system: 0 } };
}

async function findParent(folder: string): Promise<string | undefined> {
  let above = resolve(folder);
  for (let level = 0; level < PARENT_LEVELS && above !== dirname(above); level++) {
    above = dirname(above);
    // Another program's run.json is no parent.
    const run = hasRecord(above) ? await readRun(above).catch(() => undefined) : undefined;
    if (run && run.kind !== 'train') return above;
  }
  return undefined;
}

/** Params cannot change, so what a resumed run may change goes into tags. */
async function describe(
  client: MlflowClient,
  run: StoredRun,
  remote: RemoteRun,
  parent?: RemoteRun,
): Promise<void> {
  await client.logPairs(remote.run_id, 'params', flattenSettings({ seed: run.seed, ...run.recipe }));
  await client.logPairs(remote.run_id, 'tags', [
    ['mlflow.parentRunId', parent?.run_id],
    ['mlflow.source.name', `parlance ${run.kind}`],
    ['mlflow.source.type', 'LOCAL'],
    ['mlflow.source.git.commit', run.git?.commit],
    ['parlance.git_dirty', run.git?.dirty],
    ['parlance.corpus_hash', run.corpusHash],
    ['parlance.status', run.status],
    ['parlance.error', run.error],
    ...Object.entries(run.environment).map(([key, value]) => [`parlance.${key}`, value] as const),
    ...flattenSettings(run.versions, 'version'),
  ]);
  if (run.resumes.length > 0 && !run.error) await client.deleteTag(remote.run_id, 'parlance.error');
  if (run.corpusHash) await client.logCorpus(remote.run_id, run.corpusHash);
}

/** MLflow's tables show a curve's last point, and the model kept is the best one: so its figures get their own keys. */
async function logSummary(client: MlflowClient, run: StoredRun, remote: RemoteRun): Promise<void> {
  if (run.status !== 'finished' && run.status !== 'paused') return;
  const last = (await readMetrics(run.folder)).at(-1);
  const values = Object.fromEntries(
    Object.entries(run.summary).map(([key, value]) => [`final/${key}`, value]),
  );
  // A time that stays the same when a finished run is resumed, so that the server sees the same point.
  const time = last?.time ?? Date.parse((run.kind !== 'train' && run.endedAt) || run.startedAt);
  await client.logMetrics(remote.run_id, [{ step: last?.step ?? 0, time, values }]);
}
