// From what a user gives as --model to the model as plain data.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@parlance/core';
import { isPublishedFolder } from '../encoders/transformer/backbone.js';
import { readPublishedModel } from '../encoders/transformer/pretrained.js';
import { checkPublished } from '../encoders/transformer/published.js';
import { fetchHubFolder, isHubSource } from '../hub/download.js';
import type { StoredModel } from './description.js';
import { isModelFolder, readModelFolder } from './folder.js';
import type { LoadOptions } from './load.js';

/** The model as plain data. No runtime is loaded. */
export async function readModel(source: string, options: LoadOptions = {}): Promise<StoredModel> {
  const local = isHubSource(source)
    ? await fetchHubFolder(source, { ...options, beforeWeights: (folder) => checkPublished(folder, source) })
    : source;
  const folder = [local, join(local, 'model')].find(isModelFolder);
  if (folder) return readModelFolder(folder);
  if (isPublishedFolder(local)) return readPublishedModel(local, source);
  if (existsSync(join(source, 'run.json'))) {
    throw new InputError(
      `${source} is a run that has no model yet. Finish it with "parlance train … --resume".`,
    );
  }
  const found = existsSync(local) ? 'holds no model.json or config.json' : 'does not exist';
  throw new InputError(`${source} ${found}. Name a model folder, a run folder or hf:owner/name.`);
}
