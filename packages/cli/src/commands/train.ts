import type { TaskOptions } from '@parlance/core';
import { openCorpus, readTrials } from '@parlance/data';
import { loadRecipe, pluginEncoderLoader, train } from '@parlance/train';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { devTable } from '../dev-table.js';
import type { trainSpec } from '../specs/training.js';

export async function run(args: ArgumentsOf<typeof trainSpec>, task: TaskOptions): Promise<CommandResult> {
  const { out, seed, device, threads, resume, force, register, plugin } = args;
  const recipe = await loadRecipe(args.recipe, { set: args.set });
  const [devTrials, trainTrials] = await Promise.all(
    [args['dev-trials'], args['train-trials']].map(async (path) => (path ? readTrials(path) : undefined)),
  );
  const corpus = await openCorpus(args.corpus);
  const result = await train(recipe, {
    ...task,
    ...{ corpus, out, seed, device, threads, resume, force, register, devTrials, trainTrials },
    stopAfterEpoch: args['stop-after-epoch'],
    logModel: args['log-model'],
    encoderLoaders: plugin && { plugin: pluginEncoderLoader(plugin) },
  }).finally(() => corpus.close());
  const outcome = result.modelFolder
    ? `The model is in ${result.modelFolder}.`
    : 'Paused. Add --resume to continue.';
  return { json: result, text: `${devTable('Dev', result.metrics)}\n${outcome}` };
}
