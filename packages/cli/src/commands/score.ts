// parlance score
import { InputError, type TaskOptions } from '@parlance/core';
import { readTrials, writePanAnswers, writeScores } from '@parlance/data';
import { scoreTrials } from '@parlance/models';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { checkOutputs, withCorpus, withModel } from '../inference.js';
import type { scoreSpec } from '../specs/scoring.js';

export async function run(args: ArgumentsOf<typeof scoreSpec>, task: TaskOptions): Promise<CommandResult> {
  const outIsAnswers = !args.answers && /\.jsonl$/i.test(args.out ?? '');
  const [out, answers] = outIsAnswers ? [undefined, args.out] : [args.out, args.answers];
  if (!out && !answers) throw new InputError('Name the scores file to write with --out.');
  await checkOutputs([out, answers], [args.corpus, args.trials], args.force);
  const trials = await readTrials(args.trials);
  if (answers && trials.some(({ id }) => id === undefined)) {
    throw new InputError(`${args.trials}: PAN's answers need each pair's id, in a column "id".`);
  }

  return withCorpus(args.corpus, (corpus) =>
    withModel(args, task, async (model) => {
      // These throw for a bad prior or an uncalibrated model, and should do so before the slow part.
      model.calibrated(0, args.prior);
      if (answers) model.answer(0);

      const scored = await scoreTrials(model, corpus, trials, { ...task, prior: args.prior });
      const rows = scored.map((trial, index) => ({ ...trial, id: trials[index].id }));
      if (out) await writeScores(out, rows);
      if (answers)
        await writePanAnswers(
          answers,
          rows.map(({ id, score }) => ({ id: id!, value: model.answer(score) })),
        );
      return {
        json: { out, answers, trials: rows.length, calibrated: model.stored.calibration !== undefined },
        text: `Scored ${rows.length} trials into ${[out, answers].filter(Boolean).join(' and ')}.`,
      };
    }),
  );
}
