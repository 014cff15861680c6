// Sends a run's files and its model to MLflow, and registers the model.
import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { ParlanceError } from '@parlance/core';
import { ArtifactFolder, Transport } from '@parlance/core/mlflow';
import type { StoredRun } from '../read.js';
import { RUN_FILES } from '../record.js';
import type { MlflowClient, RemoteRun } from './client.js';
import { writeFlavour } from './flavour.js';

export interface SentFiles {
  files: number;
  modelVersion?: string;
  /** Why the server lacks something. */
  problem?: string;
}

export async function sendFiles(client: MlflowClient, run: StoredRun, remote: RemoteRun): Promise<SentFiles> {
  const names = [RUN_FILES.record, ...run.artifacts].filter((name) => existsSync(join(run.folder, name)));
  const sendsModel = run.logModel && run.status === 'finished';
  if (sendsModel && !existsSync(join(run.folder, RUN_FILES.model)))
    return {
      files: 0,
      problem: `The run has lost its ${RUN_FILES.model} folder. Make it again with --resume.`,
    };
  const modelNames = sendsModel ? await modelFiles(run, remote) : [];
  const store = new ArtifactFolder(client.transport, remote.artifact_uri);
  let files = 0;
  let cause = store.isWritable ? undefined : 'which Parlance has no client for';
  try {
    for (const name of store.isWritable ? [...names, ...modelNames] : []) {
      await store.upload(name, join(run.folder, name));
      files++;
    }
  } catch (error) {
    if (store.isProxied || !(error instanceof ParlanceError)) throw error;
    cause = `which cannot be written from here (${error.message})`;
  }
  if (!store.isProxied) {
    // The user may have sent the model another way, or the server's disk may not be this one.
    const isThere = sendsModel && (await serverHas(modelNames, client, run, remote));
    if (sendsModel && !isThere) cause ??= "which is not the same folder on the server's machine";
    if (cause && !isThere) return { files, problem: describeProblem(cause, sendsModel, run, remote) };
  }
  if (!run.register || !sendsModel) return { files };
  return { files, modelVersion: await client.registerModel(run.register, remote, RUN_FILES.model) };
}

/** Relative to the run folder, with forward slashes. */
async function modelFiles(run: StoredRun, remote: RemoteRun): Promise<string[]> {
  const folder = join(run.folder, RUN_FILES.model);
  await writeFlavour(folder, { id: remote.run_id, path: RUN_FILES.model });
  return (await readdir(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => relative(run.folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'));
}

async function serverHas(
  names: readonly string[],
  { transport }: MlflowClient,
  run: StoredRun,
  remote: RemoteRun,
): Promise<boolean> {
  // A server with no key to the store answers 500, and will again.
  const impatient = new Transport({ ...transport.settings, maxRetries: 0 }, transport.task);
  const inRun = { runId: remote.run_id, path: RUN_FILES.model };
  const model = new ArtifactFolder(impatient, `${remote.artifact_uri}/${inRun.path}`, inRun);
  const listing = await model.list({ asServer: true }).catch(() => []);
  const sizes = new Map(listing.map(({ path, size }) => [`${inRun.path}/${path}`, size]));
  for (const name of names) if (sizes.get(name) !== (await stat(join(run.folder, name))).size) return false;
  return true;
}

function describeProblem(cause: string, hasModel: boolean, run: StoredRun, remote: RemoteRun): string {
  const start = `The server keeps this run's files at ${remote.artifact_uri}, ${cause}.`;
  const advice = 'An experiment created under `mlflow server --serve-artifacts` needs none of this.';
  if (!hasModel) return `${start} They were not sent. ${advice}`;
  const send = `mlflow artifacts log-artifacts --local-dir ${join(run.folder, RUN_FILES.model)} --run-id ${remote.run_id} --artifact-path ${RUN_FILES.model}`;
  return run.register
    ? `${start} The model was not sent, and NOT registered as "${run.register}". Send it with \`${send}\`, and \`parlance runs sync\` will register it. ${advice}`
    : `${start} The model was not sent. Send it with \`${send}\`. ${advice}`;
}
