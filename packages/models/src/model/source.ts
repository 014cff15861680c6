// From what a user gives as --model to the model as plain data.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '@parlance/core';
import { isPublishedFolder } from '../encoders/transformer/backbone.js';
import { readPublishedModel } from '../encoders/transformer/pretrained.js';
import { checkPublished } from '../encoders/transformer/published.js';
import { MODEL_FILE } from '../file-names.js';
import { fetchHubFolder, isHubSource } from '../hub/download.js';
import type { StoredModel } from './description.js';
import { isModelFolder, readModelFolder } from './folder.js';
import type { LoadOptions } from './load.js';

/** The name of the model that ships with Parlance. */
const GENERAL = 'general';
const MLFLOW_URI = /^(models|runs):\//;

/** Whether `source` names a model that is not a path: on the hub, in MLflow, or the one that ships. */
export function isNamedModel(source: string): boolean {
  return isHubSource(source) || MLFLOW_URI.test(source) || (source === GENERAL && !holdsModel(source));
}

/** The model as plain data, from any source that `loadModel` takes. No runtime is loaded. */
export async function readModel(source: string, options: LoadOptions = {}): Promise<StoredModel> {
  if (MLFLOW_URI.test(source)) {
    const { readMlflowModel } = await import('@parlance/core/mlflow');
    return readMlflowModel(source, { manifest: MODEL_FILE, read: readModelFolder }, options);
  }
  const local = await localFolderOf(source, options);
  const folder = [local, join(local, 'model')].find(isModelFolder);
  if (folder) return readModelFolder(folder);
  if (isPublishedFolder(local)) return readPublishedModel(local, source);
  if (existsSync(join(source, 'run.json'))) {
    throw new InputError(
      `${source} is a run that has no model yet. Finish it with "parlance train … --resume".`,
    );
  }
  const found = existsSync(local) ? 'holds no model.json or config.json' : 'does not exist';
  throw new InputError(
    `${source} ${found}. Name a model folder, a run folder, ${GENERAL}, hf:owner/name or models:/NAME/VERSION.`,
  );
}

async function localFolderOf(source: string, options: LoadOptions): Promise<string> {
  if (isHubSource(source))
    return fetchHubFolder(source, { ...options, beforeWeights: (folder) => checkPublished(folder, source) });
  return isNamedModel(source) ? fileURLToPath(new URL(`../../${GENERAL}`, import.meta.url)) : source;
}

/** A run that has no model yet counts too: its user should hear that, and not get another model. */
function holdsModel(folder: string): boolean {
  return (
    [folder, join(folder, 'model')].some(isModelFolder) ||
    isPublishedFolder(folder) ||
    existsSync(join(folder, 'run.json'))
  );
}
