// Shows how the first file of each format is understood, without writing anything.
import { InputError, groupBy } from '@parlance/core';
import { readHead } from '../files/source.js';
import { type Passage, type ReadContext, linesOf } from '../readers/reader.js';
import { isLocalLabel } from '../readers/voice-labels.js';
import { type IngestOptions, withPlan } from './ingest.js';
import type { PlannedFile } from './plan.js';
import { type LeftOut, Ledger } from './report.js';

/** An utterance, or a line that was left out. */
export interface PreviewLine extends Pick<Passage, 'line' | 'conversation' | 'speaker'> {
  /** The speaker's label names a voice in this conversation only. */
  isLocal?: boolean;
  /** Why the line was left out. */
  leftOut?: string;
  text: string;
}

export interface FormatPreview {
  format: string;
  /** How many of the files are in this format. */
  files: number;
  /** The one that is shown. */
  path: string;
  lines: PreviewLine[];
  leftOut: LeftOut[];
  notes: string[];
  /** What would stop `ingest`. */
  problems: string[];
}

/** How `ingest` would understand the files. */
export interface IngestPreview {
  formats: FormatPreview[];
  /** The files that would not be read. */
  leftOut: LeftOut[];
  notes: string[];
}

const UTTERANCES_SHOWN = 8;
const LEFT_OUT_SHOWN = 8;

/** The start of one file in each format, as `ingest` would read it, before any trimming, speaker map or metadata. */
export async function previewIngest(
  paths: readonly string[],
  options: IngestOptions = {},
): Promise<IngestPreview> {
  return withPlan(paths, undefined, options, async ({ files, companions }, { leftOut, notes }) => {
    const formats: FormatPreview[] = [];
    for (const [format, own] of groupBy(files, ({ reader }) => reader.name)) {
      options.signal?.throwIfAborted();
      const ledger = new Ledger();
      const lines = await firstLines(own[0], ledger.contextFor(options, companions), options).catch(
        (error: unknown) => {
          if (!(error instanceof InputError)) throw error;
          ledger.doubts.push(error.message);
          return [];
        },
      );
      formats.push({
        format,
        files: own.length,
        path: own[0].path,
        lines,
        leftOut: ledger.leftOut,
        notes: ledger.notes,
        problems: ledger.doubts,
      });
    }
    return { formats, leftOut, notes };
  });
}

async function firstLines(
  file: PlannedFile,
  context: ReadContext,
  { labels }: IngestOptions,
): Promise<PreviewLine[]> {
  const unspoken: { line: number; leftOut: string }[] = [];
  const leaveOut: ReadContext['leaveOut'] = (unit, reason, where, count) => {
    context.leaveOut(unit, reason, where, count);
    if (unit === 'lines') unspoken.push({ line: Number(where.slice(file.path.length + 1)), leftOut: reason });
  };
  const shown: PreviewLine[] = [];
  for await (const passages of file.reader.read(file, { ...context, leaveOut })) {
    for (const { line, conversation, speaker, utterances, isLocal: isMarked } of passages.slice(
      0,
      UTTERANCES_SHOWN,
    )) {
      const seemsLocal = isMarked || (file.reader.kind === 'transcript' && isLocalLabel(speaker ?? ''));
      const isLocal = speaker !== undefined && (labels ? labels === 'local' : seemsLocal);
      for (const text of utterances.slice(0, 2)) shown.push({ line, conversation, speaker, isLocal, text });
    }
    if (shown.length >= UTTERANCES_SHOWN) break;
  }
  const lines = shown.slice(0, UTTERANCES_SHOWN);
  if (unspoken.length === 0) return lines;
  // A Word document has no lines of its own to show.
  const written = linesOf(await readHead(file).catch(() => ''));
  const end = shown.length >= UTTERANCES_SHOWN ? (lines.at(-1)!.line ?? 0) : Infinity;
  const others = unspoken.filter(({ line }) => line <= end).slice(0, LEFT_OUT_SHOWN);
  return [...lines, ...others.map((own) => ({ ...own, text: written.at(own.line - 1)?.trim() ?? '' }))].sort(
    (one, other) => (one.line ?? 0) - (other.line ?? 0),
  );
}
