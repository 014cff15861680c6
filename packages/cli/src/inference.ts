// What the commands that use a model share: opening it and a corpus, and closing both again.
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError, type TaskOptions, refuseOverwrite } from '@parlance/core';
import { type Corpus, openCorpus } from '@parlance/data';
import { type LoadOptions, type Model, loadModel } from '@parlance/models';

export interface PluginArguments {
  plugin?: string[];
  'allow-changed-plugin'?: boolean;
}

export interface ModelArguments
  extends PluginArguments, Pick<LoadOptions, 'device' | 'threads' | 'precision'> {
  model: string;
}

export function pluginOptionsOf(args: PluginArguments): Pick<LoadOptions, 'plugins' | 'allowChangedPlugin'> {
  return { plugins: args.plugin, allowChangedPlugin: args['allow-changed-plugin'] };
}

/** The caller disposes of the model. */
export async function openNamedModel(args: ModelArguments, task: TaskOptions): Promise<Model> {
  const { model: source, device, threads, precision } = args;
  if (threads !== undefined && !(Number.isInteger(threads) && threads > 0)) {
    throw new InputError(`--threads must be a whole number above 0, not ${threads}.`);
  }
  return loadModel(source, { ...task, ...pluginOptionsOf(args), device, threads, precision });
}

export async function withModel<Result>(
  args: ModelArguments,
  task: TaskOptions,
  use: (model: Model) => Promise<Result>,
): Promise<Result> {
  const model = await openNamedModel(args, task);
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
