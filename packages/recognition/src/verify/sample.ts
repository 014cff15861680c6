// One person's speech, gathered from transcripts that may hold several voices.
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type TaskOptions } from '@parlance/core';
import { type Document, readTranscript } from '@parlance/data';
import { isLocalLabel } from '@parlance/data/internal';
import type { Model } from '@parlance/models';

/** The raw utterances of one person, a list for each recording. */
export type Recordings = readonly (readonly string[])[];

/** How a transcript file is read, and whose speech is taken from it. */
export interface SampleOptions extends TaskOptions {
  /**
   * The voice to take from dialogues: one name for all paths, or one for each path in order. With a single path,
   * several names are one person's aliases.
   */
  speakers?: readonly string[];
  /** How the user gives `speakers`, for messages. */
  flag?: string;
  /** As for `ingest`. */
  format?: string;
  encoding?: string;
}

interface Transcript {
  path: string;
  documents: Document[];
}

const NAMES_SHOWN = 12;

/** A path is a transcript, or a folder of them in which those without the speaker are passed over. */
export async function readRecordings(
  paths: readonly string[],
  options: SampleOptions = {},
): Promise<Recordings> {
  const { speakers = [], flag = 'speakers' } = options;
  const oneNameEach = paths.length > 1 && speakers.length > 1;
  if (oneNameEach && speakers.length !== paths.length) {
    throw new InputError(
      `${flag} has ${speakers.length} names for ${paths.length} files. Give one name, or one for each file in order.`,
    );
  }
  const used: Transcript[] = [];
  for (const [index, path] of paths.entries()) {
    const names = oneNameEach ? [speakers[index]] : speakers;
    used.push(...pickVoice(await readTranscripts(path, options), names, path, { ...options, flag }));
  }
  const label = speakers.find(isLocalLabel);
  if (label !== undefined && !oneNameEach && used.length > 1) {
    throw new InputError(
      `${JSON.stringify(label)} names a voice within one file only, and may be someone else in the next. ` +
        `List the files, and give ${flag} once for each.`,
    );
  }
  return used.flatMap(({ documents }) => documents.map(({ utterances }) => utterances));
}

async function readTranscripts(
  path: string,
  { format, encoding, onWarning }: SampleOptions,
): Promise<Transcript[]> {
  const isFolder = await stat(path).then(
    (stats) => stats.isDirectory(),
    () => false,
  );
  const names = isFolder ? await readdir(path, { withFileTypes: true }) : [];
  const files = names
    .filter((entry) => !entry.isDirectory() && !entry.name.startsWith('.'))
    .map(({ name }) => join(path, name));
  if (isFolder && files.length === 0) throw new InputError(`The folder ${path} holds no files.`);
  const transcripts: Transcript[] = [];
  for (const file of isFolder ? files.sort() : [path]) {
    transcripts.push({ path: file, documents: await readTranscript(file, { format, encoding, onWarning }) });
  }
  return transcripts;
}

/** The transcripts, each with only the chosen person's documents. */
function pickVoice(
  transcripts: Transcript[],
  names: readonly string[],
  path: string,
  { flag, onWarning }: SampleOptions,
): Transcript[] {
  const voices = voicesOf(transcripts);
  if (voices.length === 0) {
    if (names.length > 0)
      onWarning?.(`${path} names no speakers, so all its text is taken for ${JSON.stringify(names[0])}.`);
    return transcripts;
  }
  if (names.length === 0) {
    const dialogue = transcripts.find((transcript) => voicesOf([transcript]).length > 1);
    if (!dialogue) return transcripts;
    const present = voicesOf([dialogue]);
    throw new InputError(
      `${dialogue.path} has ${present.length} speakers: ${list(present)}. Choose one with ${flag}.`,
    );
  }
  const fold = (name: string): string => name.normalize('NFC').trim().toLowerCase();
  const chosen = names.flatMap((name) => {
    const matches = voices.includes(name) ? [name] : voices.filter((voice) => fold(voice) === fold(name));
    if (matches.length === 1) return matches;
    throw new InputError(
      `${path} has no speaker ${JSON.stringify(name)}. Give ${flag} one of ${list(voices)}.`,
    );
  });
  const picked = transcripts
    .map((transcript) => ({
      ...transcript,
      documents: transcript.documents.filter(({ speaker }) => chosen.includes(speaker!)),
    }))
    .filter(({ documents }) => documents.length > 0);
  if (picked.length < transcripts.length) {
    onWarning?.(
      `${list(chosen)} speaks in ${picked.length} of the ${transcripts.length} files of ${path}. The rest are left out.`,
    );
  }
  return picked;
}

function voicesOf(transcripts: readonly Transcript[]): string[] {
  return [
    ...new Set(transcripts.flatMap(({ documents }) => documents.flatMap(({ speaker }) => speaker ?? []))),
  ];
}

function list(names: readonly string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).map((name) => JSON.stringify(name));
  return [...shown, ...(names.length > NAMES_SHOWN ? ['…'] : [])].join(', ');
}

/** Trims each recording as the model's training texts were trimmed, and joins them. */
export function joinRecordings(model: Model, recordings: Recordings, subject: string): string[] {
  if (!recordings.every((recording) => Array.isArray(recording))) {
    throw new InputError(
      `${subject} must be a list of recordings, each a list of utterances: [["well i mean", "you know"]].`,
    );
  }
  const utterances = recordings.flatMap((recording) => model.trim(recording));
  if (model.profile(utterances, { trimmed: true }).words > 0) return utterances;
  const { skipUtterances } = model.stored.trimming;
  const why =
    skipUtterances > 0 ? ` after the first ${skipUtterances} utterances, which this model skips` : '';
  throw new InputError(`${subject} has no words${why}. Give a longer transcript.`);
}
