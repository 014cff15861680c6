import type { TaskOptions } from '@parlance/core';
import { openCorpus, readTrials } from '@parlance/data';
import { loadModel, refuseModelOverwrite, saveModel } from '@parlance/models';
import { calibrateModel, pluginEncoderLoader } from '@parlance/train';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { devTable } from '../dev-table.js';
import type { calibrateSpec } from '../specs/training.js';

export async function run(args: ArgumentsOf<typeof calibrateSpec>, task: TaskOptions): Promise<CommandResult> {
  const { out, force, split, prior, answers, device, threads, plugin } = args;
  refuseModelOverwrite(out, force);
  const trials = args.trials ? await readTrials(args.trials) : undefined;
  const corpus = await openCorpus(args.corpus);
  try {
    const encoderLoaders = plugin && { plugin: pluginEncoderLoader(plugin) };
    const original = await loadModel(args.model, { ...task, device, threads, encoderLoaders });
    const options = { ...task, trials, split, prior, answers, allowSeen: args['allow-seen'] };
    const { model, metrics } = await calibrateModel(original, corpus, options).finally(() => original.dispose());
    await saveModel(model, out, { force });
    return {
      json: { modelFolder: out, calibration: model.calibration, answers: model.answers, metrics },
      text: `${devTable('Calibration trials', metrics)}\nThe calibrated model is in ${out}.`,
    };
  } finally {
    await corpus.close();
  }
}
