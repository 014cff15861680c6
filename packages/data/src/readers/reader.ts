// The one interface behind which every format is read.
import { InputError } from '@parlance/core';
import type { DocumentLabels } from '../document.js';
import { type Source, placeOf, readWhole } from '../files/source.js';
import { LIMITS, describeLimit } from '../limits.js';
import { squeeze } from '../text/normalise.js';
import type { Trimming } from '../text/trim.js';
import type { Trial } from '../trial.js';

/** Some of one speaker's text, with the labels that the file itself gives. */
export interface Passage extends Partial<DocumentLabels> {
  utterances: string[];
  /** A part, to be joined with the speaker's other parts of the conversation. Otherwise a whole document. */
  isPart: boolean;
  line?: number;
  meta?: Record<string, unknown>;
}

export const COLUMN_ROLES = [
  'id',
  'speaker',
  'conversation',
  'topic',
  'domain',
  'gender',
  'role',
  'split',
  'text',
  'utterances',
] as const;
export type ColumnRole = (typeof COLUMN_ROLES)[number];

export interface ReadOptions {
  /** The encoding of text files without a byte-order mark. UTF-8 by default. */
  encoding?: string;
  /** For tables: the column that holds each field, where it has another name. */
  columns?: Partial<Record<ColumnRole, string>>;
  /** For tables: what a row is. By default an utterance if it has a conversation, a speaker and `text`. */
  rows?: 'documents' | 'utterances';
  /** Speech without a speaker, in a transcript that names others, is left out (`drop`) or goes to the `previous` one. */
  unnamed?: 'drop' | 'previous';
}

export type Unit = 'files' | 'documents' | 'utterances' | 'rows' | 'pairs';

export interface ReadContext {
  options: ReadOptions;
  /** The inputs that a reader claimed as `companions`. */
  companions: readonly Source[];
  leaveOut(unit: Unit, reason: string, where: string, count?: number): void;
  /** Something the user should know. A repeated note is kept once. */
  note(text: string): void;
  /** Shares a value, such as a parsed table, between the files of one ingest. */
  once<Value>(key: string, make: () => Value): Value;
  onPair?(pair: Trial): void;
  /** The file was already trimmed this way. */
  onTrimmed?(trimming: Trimming): void;
}

export interface Reader {
  /**
   * A `transcript` is one conversation and comes in one batch. A `table` may hold many, and its speakers may be
   * per-conversation labels. A `corpus` knows who everyone is.
   */
  kind: 'transcript' | 'table' | 'corpus';
  extensions: readonly string[];
  /** Among files with these extensions. `head` gives the first few kilobytes. */
  recognises(source: Source, head: () => Promise<string>): boolean | Promise<boolean>;
  /** Names of the tables that this reader consults, which hold no speech. */
  companions?: RegExp;
  read(source: Source, context: ReadContext): AsyncIterable<Passage[]>;
}

export interface Turn {
  speaker?: string;
  text: string;
  line?: number;
}

/** A reader of files that each hold one conversation. */
export function transcriptReader(
  extensions: readonly string[],
  recognises: (head: string) => boolean,
  parse: (text: string, path: string, context: ReadContext) => Turn[],
): Reader {
  return {
    kind: 'transcript',
    extensions,
    recognises: async (_, head) => recognises(await head()),
    async *read(source, context) {
      const turns = parse(await readWhole(source), source.path, context);
      const hasNames = turns.some(({ speaker }) => speaker);
      const passages: Passage[] = [];
      let previous: string | undefined;
      for (const { speaker: name, text, line } of turns) {
        const speaker =
          squeeze(name ?? '') || (context.options.unnamed === 'previous' ? previous : undefined);
        if (speaker && speaker.length > LIMITS.label) {
          throw new InputError(
            `${placeOf(source, line)}: a name is longer than the limit of ${describeLimit(LIMITS.label)}.`,
          );
        }
        previous = speaker;
        const utterance = squeeze(text);
        if (!utterance) continue;
        if (speaker || !hasNames) passages.push({ speaker, utterances: [utterance], isPart: true, line });
        else {
          const reason = 'no speaker is named (--unnamed previous gives them to the speaker before)';
          context.leaveOut('utterances', reason, placeOf(source, line));
        }
      }
      yield passages;
    },
  };
}

export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}
