import type { TaskOptions } from '@parlance/core';
import { openCorpora, readTrials } from '@parlance/data';
import { loadRecipe, train } from '@parlance/train';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { devTable } from '../dev-table.js';
import { pluginOptionsOf } from '../inference.js';
import type { trainSpec } from '../specs/training.js';

export async function run(args: ArgumentsOf<typeof trainSpec>, task: TaskOptions): Promise<CommandResult> {
  const { out, seed, device, threads, resume, force, register, from } = args;
  const recipe = await loadRecipe(args.recipe, { set: args.set });
  const [devTrials, trainTrials] = await Promise.all(
    [args['dev-trials'], args['train-trials']].map(async (path) =>
      path ? readTrials(path, task) : undefined,
    ),
  );
  const corpus = await openCorpora(args.corpus);
  const result = await train(recipe, {
    ...task,
    ...{ corpus, out, seed, device, threads, resume, force, register, from, devTrials, trainTrials },
    stopAfterEpoch: args['stop-after-epoch'],
    logModel: args['log-model'],
    ...pluginOptionsOf(args),
    workers: args.workers ?? 'auto',
    workerCommand: [process.execPath, ...process.execArgv, ...process.argv.slice(1)],
  }).finally(() => corpus.close());
  const outcome = result.modelFolder
    ? `The model is in ${result.modelFolder}.`
    : 'Paused. Add --resume to continue.';
  return {
    json: result,
    text: `${devTable('Dev', result.metrics)}\n${outcome}`,
    isQuiet: result.worker !== undefined,
  };
}
