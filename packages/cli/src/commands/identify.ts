// parlance identify
import { InputError, type TaskOptions } from '@parlance/core';
import { identify, readRecordings } from '@parlance/recognition';
import { askGallery } from '../ask-gallery.js';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { formatReportTable } from '../format-report.js';
import { withCorpus, withModel } from '../inference.js';
import type { identifySpec } from '../specs/people.js';

type Arguments = ArgumentsOf<typeof identifySpec>;

const GALLERY_FLAGS = ['queries', 'out', 'stranger-prior', 'threshold'] as const;

export async function run(args: Arguments, task: TaskOptions): Promise<CommandResult> {
  const { gallery, corpus, model, top } = args;
  if (!Number.isInteger(top) || top < 1)
    throw new InputError(`--top must be a whole number above 0, not ${top}.`);
  if (gallery !== undefined) {
    if (corpus === undefined && args.id === undefined) return askGallery(gallery, args, task);
    throw new InputError(
      '--corpus and --id cannot go with --gallery. To ask about a corpus, give it as --queries.',
    );
  }
  const misplaced = GALLERY_FLAGS.find((flag) => args[flag] !== undefined);
  if (misplaced) throw new InputError(`--${misplaced} needs --gallery. Make one with "parlance enrol".`);
  if (corpus === undefined || model === undefined)
    throw new InputError('Give --gallery, or --corpus and --model.');
  return rankSpeakers({ ...args, corpus, model }, task);
}

async function rankSpeakers(
  args: Arguments & { corpus: string; model: string },
  task: TaskOptions,
): Promise<CommandResult> {
  const { files = [], id, speaker, top, split, format, encoding } = args;
  if (files.length > 0 === (id !== undefined)) {
    throw new InputError(
      'Give the query either as transcript files, or as a document of the corpus with --id.',
    );
  }
  if (id !== undefined && speaker)
    throw new InputError('--speaker picks a voice in a transcript file, so it cannot go with --id.');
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
