// Adds the figures and report of an evaluation to the MLflow run that trained the model.
import { basename, dirname, resolve } from 'node:path';
import { type TaskOptions, messageOf } from '@parlance/core';
import { ArtifactFolder, Transport, locateModel, mlflowSettings } from '@parlance/core/mlflow';
import { RUN_FILES, hasRecord } from '../record.js';
import { MlflowClient } from './client.js';
import { legalKey } from './limits.js';
import { pageOf, readLink } from './link.js';
import { syncRun } from './sync.js';

/** The results of testing a model. */
export interface Evaluation {
  /** Such as `test`. It starts each metric's key, and names the files' folder under `evaluations/`. */
  name: string;
  /** Such as `base/auc`. Evaluating again under the same name adds a later point. */
  metrics: Readonly<Record<string, number>>;
  /** Texts by file name. They must hold no transcript text and no speaker's name. */
  files?: Readonly<Record<string, string>>;
}

/**
 * Logs to the run of `model`: a run folder, its `model` folder, or a `models:/` or `runs:/` URI. Returns the run's
 * page. Does nothing for another model, or without `MLFLOW_TRACKING_URI`. A failure is only a warning.
 */
export async function logEvaluation(
  model: string,
  evaluation: Evaluation,
  options: TaskOptions = {},
): Promise<string | undefined> {
  const folder = [
    model,
    ...(basename(resolve(model)) === RUN_FILES.model ? [dirname(resolve(model))] : []),
  ].find(hasRecord);
  if (folder === undefined && !/^(models|runs):\//.test(model)) return undefined;
  try {
    const settings = mlflowSettings();
    if (!settings) return undefined;
    // The results are already safe, so a server in trouble gets little time.
    const impatient = { ...settings, maxRetries: Math.min(settings.maxRetries, 1) };
    const client = new MlflowClient(new Transport(impatient, options));
    const runId = await (folder === undefined ? runOfUri(model, client) : runOfFolder(folder, client));
    const page = await send(evaluation, runId, client);
    options.onMessage?.(`MLflow: ${page}`);
    return page;
  } catch (error) {
    options.signal?.throwIfAborted();
    options.onWarning?.(`The evaluation was not logged to MLflow in full. ${messageOf(error)}`);
    return undefined;
  }
}

async function runOfUri(uri: string, client: MlflowClient): Promise<string | undefined> {
  return (await locateModel(uri, client.transport)).runId;
}

/** A run that was trained away from the server is sent first. */
async function runOfFolder(folder: string, client: MlflowClient): Promise<string | undefined> {
  await syncRun(folder, client);
  return (await readLink(folder))?.runId;
}

async function send(
  { name, metrics, files = {} }: Evaluation,
  runId: string | undefined,
  client: MlflowClient,
): Promise<string> {
  const run = runId === undefined ? undefined : await client.getRun(runId);
  if (run?.lifecycle_stage !== 'active')
    throw new Error('The model has no run there, or its run was deleted.');
  const values = Object.fromEntries(Object.entries(metrics).map(([key, value]) => [`${name}/${key}`, value]));
  await client.logMetrics(run.run_id, [{ step: 0, time: Date.now(), values }]);
  const store = new ArtifactFolder(client.transport, run.artifact_uri);
  for (const [file, text] of Object.entries(files)) {
    if (!store.isWritable) throw new Error(`Its figures were, but no file can be sent to ${store.uri}.`);
    await store.upload(legalKey(`evaluations/${name}/${file}`), { text });
  }
  return pageOf({ experimentId: run.experiment_id, runId: run.run_id }, client.transport.settings);
}
