// From one of MLflow's model URIs to the model's files and the run that made it.
import { InputError } from '../errors.js';
import { ArtifactFolder } from './artifacts.js';
import { MlflowError, type Transport } from './transport.js';

const RUN_URI = /^runs:\/([\w-]+)(?:\/(.*?))?\/*$/;
const LOGGED_MODEL_URI = /^models:\/(m-\w+)$/;
const REGISTERED_URI = /^models:\/(?:([^/]+)\/([^/]+)|([^/]+)@([^/@]+))$/;
/** Where `train` puts the model among a run's artifacts. */
const MODEL_PATH = 'model';

export interface ModelLocation {
  files: ArtifactFolder;
  runId?: string;
}

interface Version {
  version: string;
  run_id?: string;
}

export async function locateModel(uri: string, transport: Transport): Promise<ModelLocation> {
  try {
    return await locate(uri, transport);
  } catch (error) {
    const code = error instanceof MlflowError ? error.answer.code : undefined;
    if (code !== 'RESOURCE_DOES_NOT_EXIST' && code !== 'INVALID_PARAMETER_VALUE') throw error;
    throw new InputError(`${uri} was not found. ${(error as MlflowError).message}`, { cause: error });
  }
}

async function locate(uri: string, transport: Transport): Promise<ModelLocation> {
  const [run, logged, registered] = [RUN_URI, LOGGED_MODEL_URI, REGISTERED_URI].map((form) => form.exec(uri));
  if (run && !run[2]?.split('/').includes('..')) {
    const [runId, path] = [run[1], run[2] || MODEL_PATH];
    const root = await artifactRootOf(runId, transport);
    return { runId, files: new ArtifactFolder(transport, `${root}/${path}`, { runId, path }) };
  }
  if (logged) {
    type Found = { model: { info: { artifact_uri: string; source_run_id?: string } } };
    const { info } = (await transport.get<Found>(`logged-models/${logged[1]}`, {})).model;
    return {
      runId: info.source_run_id || undefined,
      files: new ArtifactFolder(transport, info.artifact_uri),
    };
  }
  if (registered) {
    const [, name, suffix, aliased, alias] = registered;
    return locateVersion(name ?? aliased, { suffix, alias }, transport);
  }
  throw new InputError(
    `"${uri}" is not an MLflow model. Write models:/NAME/VERSION, models:/NAME@alias or runs:/RUN_ID/model.`,
  );
}

async function locateVersion(
  name: string,
  choice: { suffix?: string; alias?: string },
  transport: Transport,
): Promise<ModelLocation> {
  const registry = transport.registry();
  const { version, run_id: runId } = await findVersion(name, choice, registry);
  const { artifact_uri: stored } = await registry.get<{ artifact_uri: string }>(
    'model-versions/get-download-uri',
    { name, version },
  );
  if (RUN_URI.test(stored)) return locate(stored, transport);
  const files = new ArtifactFolder(transport, stored);
  // Leave to read a model need not extend to its run, so the run is asked for only if it is the one way in.
  if (files.isProxied || !runId) return { runId: runId || undefined, files };
  const root = `${await artifactRootOf(runId, transport)}/`;
  const inRun = stored.startsWith(root) ? { runId, path: stored.slice(root.length) } : undefined;
  return { runId, files: new ArtifactFolder(transport, stored, inRun) };
}

/** `suffix` is a version's number, `latest`, or a stage such as `Production`. */
async function findVersion(
  name: string,
  { suffix = '', alias }: { suffix?: string; alias?: string },
  registry: Transport,
): Promise<Version> {
  type One = { model_version: Version };
  if (alias) return (await registry.get<One>('registered-models/alias', { name, alias })).model_version;
  if (/^\d+$/.test(suffix))
    return (await registry.get<One>('model-versions/get', { name, version: suffix })).model_version;
  const { model_versions: versions = [] } = await registry.post<{ model_versions?: Version[] }>(
    'registered-models/get-latest-versions',
    { name, stages: suffix.toLowerCase() === 'latest' ? [] : [suffix] },
  );
  if (versions.length === 0) throw new InputError(`The registered model "${name}" has no ${suffix} version.`);
  return versions.reduce((newest, each) => (Number(each.version) > Number(newest.version) ? each : newest));
}

async function artifactRootOf(runId: string, transport: Transport): Promise<string> {
  type Found = { run: { info: { artifact_uri: string } } };
  return (await transport.get<Found>('runs/get', { run_id: runId })).run.info.artifact_uri;
}
