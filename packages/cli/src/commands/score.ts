// parlance score
import { InputError, type TaskOptions } from '@parlance/core';
import { openCorpora, readTrials, writePanAnswers, writeScores } from '@parlance/data';
import { conditionsOf, embedDocuments, rowsOfTrials, scoreEmbedded } from '@parlance/models/internal';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { checkOutputs, withModel } from '../inference.js';
import type { scoreSpec } from '../specs/scoring.js';
import { keepHeapTight } from '../tight-heap.js';

export async function run(args: ArgumentsOf<typeof scoreSpec>, task: TaskOptions): Promise<CommandResult> {
  keepHeapTight();
  const outIsAnswers = !args.answers && /\.jsonl$/i.test(args.out ?? '');
  const [out, answers] = outIsAnswers ? [undefined, args.out] : [args.out, args.answers];
  if (!out && !answers) throw new InputError('Name the scores file to write with --out.');
  await checkOutputs([out, answers], [...args.corpus, args.trials], args.force);
  const trials = await readTrials(args.trials, task);
  if (answers && trials.some(({ id }) => id === undefined)) {
    throw new InputError(`${args.trials}: PAN's answers need each pair's id, in a column "id".`);
  }

  const corpus = await openCorpora(args.corpus);
  return withModel(args, task, async (model) => {
    // These throw for a bad prior or an uncalibrated model, and should do so before the slow part.
    model.calibrated(0, args.prior);
    if (answers) model.answer(0);

    const embedded = await embedDocuments(model, corpus, rowsOfTrials(corpus, trials), task);
    const rows = await scoreEmbedded(model, corpus, trials, [embedded, embedded], {
      ...task,
      prior: args.prior,
    });
    if (out) await writeScores(out, rows);
    if (answers)
      await writePanAnswers(
        answers,
        rows.map((row) => ({ id: row.id!, value: model.answer(row.score, conditionsOf(row, embedded)) })),
      );
    return {
      json: { out, answers, trials: rows.length, calibrated: model.stored.calibration !== undefined },
      text: `Scored ${rows.length} trials into ${[out, answers].filter(Boolean).join(' and ')}.`,
    };
  }).finally(() => corpus.close());
}
