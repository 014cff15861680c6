// parlance identify
import { InputError, type TaskOptions } from '@parlance/core';
import { identify, readRecordings } from '@parlance/recognition';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { formatReportTable } from '../format-report.js';
import { withCorpus, withModel } from '../inference.js';
import type { identifySpec } from '../specs/people.js';

export async function run(args: ArgumentsOf<typeof identifySpec>, task: TaskOptions): Promise<CommandResult> {
  const { files = [], id, speaker, top, split, format, encoding } = args;
  if (files.length > 0 === (id !== undefined)) {
    throw new InputError(
      'Give the query either as transcript files, or as a document of the corpus with --id.',
    );
  }
  if (id !== undefined && speaker)
    throw new InputError('--speaker picks a voice in a transcript file, so it cannot go with --id.');
  if (!Number.isInteger(top) || top < 1)
    throw new InputError(`--top must be a whole number above 0, not ${top}.`);
  const query =
    id === undefined
      ? await readRecordings(files, { ...task, speakers: speaker, flag: '--speaker', format, encoding })
      : { id };

  const { candidates, warnings } = await withCorpus(args.corpus, (corpus) =>
    withModel(args, task, (model) => identify(model, corpus, query, { ...task, split })),
  );
  const shown = candidates.slice(0, top);
  const isCalibrated = shown[0].llr !== undefined;
  const text = formatReportTable({
    columns: [
      { label: 'rank' },
      { label: 'speaker' },
      { label: isCalibrated ? 'log ratio' : 'score', digits: isCalibrated ? 2 : 4 },
      { label: 'documents' },
      { label: 'closest' },
    ],
    rows: shown.map((candidate) => [
      candidate.rank,
      candidate.speaker,
      candidate.llr ?? candidate.score,
      candidate.documents,
      candidate.closestDocument,
    ]),
    note: `${shown.length} of ${candidates.length} speakers. Someone comes first even if the person is not in the corpus.`,
  });
  return { json: { speakers: candidates.length, candidates: shown, warnings }, text };
}
