import type { TaskOptions } from '@parlance/core';
import { readTrials } from '@parlance/data';
import { saveModel } from '@parlance/models';
import { refuseModelOverwrite } from '@parlance/models/internal';
import { calibrateModel } from '@parlance/train';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { devTable } from '../dev-table.js';
import { withCorpus, withModel } from '../inference.js';
import type { calibrateSpec } from '../specs/training.js';

export async function run(
  args: ArgumentsOf<typeof calibrateSpec>,
  task: TaskOptions,
): Promise<CommandResult> {
  const { out, force, split, prior, answers } = args;
  refuseModelOverwrite(out, force);
  const trials = args.trials ? await readTrials(args.trials, task) : undefined;
  const options = { ...task, trials, split, prior, answers, allowSeen: args['allow-seen'] };
  const { model, metrics } = await withCorpus(args.corpus, (corpus) =>
    withModel(args, task, (original) => calibrateModel(original, corpus, options)),
  );
  await saveModel(model, out, { force });
  return {
    json: { modelFolder: out, calibration: model.calibration, answers: model.answers, metrics },
    text: `${devTable('Calibration trials', metrics)}\nThe calibrated model is in ${out}.`,
  };
}
