// What the commands that use a model share: opening it and a corpus, and closing both again.
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError, type TaskOptions, refuseOverwrite } from '@parlance/core';
import { type Corpus, openCorpus } from '@parlance/data';
import { type InferenceOptions, type Model, loadModel } from '@parlance/models';

export interface ModelArguments extends Pick<InferenceOptions, 'device' | 'threads' | 'precision'> {
  model: string;
  plugin?: string[];
}

export async function withModel<Result>(
  { model: source, plugin, device, threads, precision }: ModelArguments,
  task: TaskOptions,
  use: (model: Model) => Promise<Result>,
): Promise<Result> {
  if (threads !== undefined && !(Number.isInteger(threads) && threads > 0)) {
    throw new InputError(`--threads must be a whole number above 0, not ${threads}.`);
  }
  const encoderLoaders = plugin && { plugin: (await import('@parlance/train')).pluginEncoderLoader(plugin) };
  const model = await loadModel(source, { ...task, device, threads, precision, encoderLoaders });
  return use(model).finally(() => model.dispose());
}

export async function withCorpus<Result>(
  path: string,
  use: (corpus: Corpus) => Promise<Result>,
): Promise<Result> {
  const corpus = await openCorpus(path);
  return use(corpus).finally(() => corpus.close());
}

/** Refuses, before any work, a result that exists. Not even --force replaces an input. */
export async function checkOutputs(
  outputs: readonly (string | undefined)[],
  inputs: readonly (string | undefined)[],
  force: boolean,
): Promise<void> {
  const identify = async (path: string): Promise<string> =>
    stat(path).then(
      ({ dev, ino }) => `${dev}:${ino}`,
      () => resolve(path),
    );
  const taken = new Set(await Promise.all(inputs.filter((path) => path !== undefined).map(identify)));
  for (const path of outputs.filter((output) => output !== undefined)) {
    const identity = await identify(path);
    if (taken.has(identity))
      throw new InputError(`${path} is named twice: a result needs a path of its own.`);
    taken.add(identity);
    refuseOverwrite(path, force);
  }
}
