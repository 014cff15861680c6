// parlance identify --gallery
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type TaskOptions } from '@parlance/core';
import { type Document, memoryCorpus, readTranscript } from '@parlance/data';
import {
  type Gallery,
  type Identity,
  openGallery,
  readRecordings,
  writeIdentities,
} from '@parlance/recognition';
import type { ArgumentsOf, CommandResult } from './command.js';
import { formatReportTable, printable } from './format-report.js';
import { checkOutputs, withCorpus, withModel } from './inference.js';
import type { identifySpec } from './specs/people.js';

type Arguments = ArgumentsOf<typeof identifySpec>;
type Answer = Identity & { id: string };

export async function askGallery(path: string, args: Arguments, task: TaskOptions): Promise<CommandResult> {
  const { files = [], queries, out, model = 'general' } = args;
  if (files.length > 0 === (queries !== undefined)) {
    throw new InputError('Give the queries either as transcript files, or as a corpus with --queries.');
  }
  const isOnePerson = args['one-person'] === true || args.speaker !== undefined;
  if (queries !== undefined && isOnePerson) {
    throw new InputError(
      '--speaker and --one-person are for transcript files. Each document of --queries is a query of its own.',
    );
  }
  if (queries === undefined && args.split)
    throw new InputError('With --gallery, --split chooses among --queries.');
  await checkOutputs([out], [path, queries, ...files], args.force);

  return withModel({ ...args, model }, task, async (opened) => {
    const gallery = await openGallery(path, opened, task);
    const answers = await answer(gallery, args, isOnePerson, task).finally(() => gallery.close());
    if (out) await writeIdentities(out, answers);
    const people = gallery.people.length;
    const named = answers.filter(({ speaker }) => speaker !== null).length;
    const summary = `Named ${named} of ${answers.length} ${answers.length === 1 ? 'query' : 'queries'}, from a gallery of ${people}.`;
    const json = { out, people, queries: answers.length, named, answers };
    if (out) return { json, text: `${summary} Wrote ${out}.` };
    return {
      json,
      text: answers.length === 1 ? formatOne(answers[0], people) : formatMany(answers, summary),
    };
  });
}

async function answer(
  gallery: Gallery,
  args: Arguments,
  isOnePerson: boolean,
  task: TaskOptions,
): Promise<Answer[]> {
  const { files = [], queries, speaker, split, threshold, top, format, encoding } = args;
  const options = { ...task, strangerPrior: args['stranger-prior'], threshold, top };
  if (queries !== undefined)
    return withCorpus(queries, (corpus) => gallery.identifyAll(corpus, { ...options, split }));
  const reading = { ...task, format, encoding };
  if (isOnePerson) {
    const recordings = await readRecordings(files, { ...reading, speakers: speaker, flag: '--speaker' });
    return [{ id: speaker?.[0] ?? files.join(' '), ...(await gallery.identify(recordings, options)) }];
  }
  const documents: Document[] = [];
  for (const file of new Set(await filesIn(files))) {
    const voices = await readTranscript(file, reading);
    for (const { id, utterances } of voices)
      documents.push({ id: voices.length === 1 ? file : `${file}: ${id}`, utterances });
  }
  return gallery.identifyAll(memoryCorpus(documents), options);
}

async function filesIn(paths: readonly string[]): Promise<string[]> {
  const files: string[] = [];
  for (const path of paths) {
    if (!(await stat(path)).isDirectory()) {
      files.push(path);
      continue;
    }
    const own = (await readdir(path, { withFileTypes: true })).filter(
      (entry) => !entry.isDirectory() && !entry.name.startsWith('.'),
    );
    if (own.length === 0) throw new InputError(`The folder ${path} holds no files.`);
    files.push(...own.map(({ name }) => join(path, name)).sort());
  }
  return files;
}

function formatOne(
  { speaker, probability, strangerProbability, candidates }: Answer,
  people: number,
): string {
  const headline =
    speaker === null
      ? 'Nobody is named.'
      : `${printable(speaker)}, with probability ${probability.toFixed(3)}.`;
  if (candidates.length === 0) return headline;
  const table = formatReportTable({
    columns: [
      { label: 'speaker' },
      { label: 'probability', digits: 3 },
      { label: 'log ratio', digits: 2 },
      { label: 'recordings' },
    ],
    rows: [
      ...candidates.map((candidate) => [
        candidate.speaker,
        candidate.probability,
        candidate.llr,
        candidate.recordings,
      ]),
      ['(none of them)', strangerProbability, undefined, undefined],
    ],
    note: `${candidates.length} of ${people} people. This is a statistical estimate, not forensic evidence.`,
  });
  return `${headline}\n${table}`;
}

function formatMany(answers: readonly Answer[], note: string): string {
  return formatReportTable({
    columns: [
      { label: 'query' },
      { label: 'speaker' },
      { label: 'closest' },
      { label: 'probability', digits: 3 },
      { label: 'none of them', digits: 3 },
    ],
    rows: answers.map(({ id, speaker, strangerProbability, candidates: [closest] }) => [
      id,
      speaker ?? undefined,
      closest?.speaker,
      closest?.probability,
      strangerProbability,
    ]),
    note,
  });
}
