// The one interface behind which every format is read.
import type { DocumentLabels } from '../document.js';
import type { JsonObject } from '../files/json.js';
import type { Source } from '../files/source.js';
import type { Trimming } from '../text/trim.js';
import type { Trial } from '../trial.js';

/** Some of one speaker's text, with the labels that the file itself gives. */
export interface Passage extends Partial<DocumentLabels> {
  utterances: string[];
  /** A part, to be joined with the speaker's other parts of the conversation. Otherwise a whole document. */
  isPart: boolean;
  /** The speaker's label holds in this conversation only, however it is spelt. */
  isLocal?: boolean;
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
  /** A file that seems misread gets a warning, where it would be refused. */
  lenient?: boolean;
}

export type Unit = 'files' | 'documents' | 'utterances' | 'rows' | 'pairs' | 'lines' | 'repeats' | 'tiers';

/** How a reader learns the user's options, and reports what it leaves out or is unsure of. */
export interface ReadContext {
  options: ReadOptions;
  /** The inputs that a reader claimed as `companions`. */
  companions: readonly Source[];
  leaveOut(unit: Unit, reason: string, where: string, count?: number): void;
  /** Something the user should know. A repeated note is kept once. */
  note(text: string): void;
  /** A sign that the file is misread. It stops the ingest, unless that is `lenient`. */
  doubt(text: string): void;
  /** Shares a value, such as a parsed table, between the files of one ingest. */
  once<Value>(key: string, make: () => Value): Value;
  onPair?(pair: Trial): void;
  /** The file was already trimmed this way. */
  onTrimmed?(trimming: Trimming): void;
}

/** A look into a file before it is read. Each part is read once, when first asked for. */
export interface Peek {
  options: ReadOptions;
  /** The first 64 KB of text. */
  head(): Promise<string>;
  /** The file's content, if it is one JSON object. */
  json(): Promise<JsonObject | undefined>;
}

/** How a format's files are found. */
interface Recognition {
  /** In lower case, without the dot. */
  extensions: readonly string[];
  /** Among the files with these extensions. By default all are this format's. */
  recognises?(source: Source, peek: Peek): boolean | Promise<boolean>;
  /** `recognises` goes by content, so it is asked about files with other extensions too. */
  hasAnyExtension?: boolean;
  /** What else `--format` may call it. */
  otherNames?: readonly string[];
  /** Why a file that turned up in a folder is not read after all. A file that the user names always is. */
  passesOver?(source: Source, peek: Peek): Promise<string | undefined>;
  /** The format comes with manuals and tables of its own, so nothing else in its folders is read. */
  isExclusive?: boolean;
  /** Names of the tables that this reader consults, which hold no speech. */
  companions?: RegExp;
  /** A file that names no speaker is by the person whom its folder names. */
  isNamedByFolder?: boolean;
}

/** One utterance of a transcript. */
export interface Turn extends Pick<Passage, 'speaker' | 'role' | 'gender' | 'isLocal' | 'line'> {
  text: string;
}

/** A format of text files that each hold one conversation. */
export interface TranscriptReader extends Recognition {
  parse(text: string, path: string, context: ReadContext): Turn[] | Promise<Turn[]>;
}

/** A format that is streamed, is not text, or holds many conversations. */
export interface PassageReader extends Recognition {
  /**
   * A `transcript` is one conversation and comes in one batch. A `table` may hold many, and its speakers may be
   * per-conversation labels. A `corpus` knows who everyone is.
   */
  kind: 'transcript' | 'table' | 'corpus';
  read(source: Source, context: ReadContext): AsyncIterable<Passage[]>;
}

/**
 * A file format.
 *
 * @example
 * const log: Reader = {
 *   extensions: ['log'],
 *   parse: (text) => text.split('\n').map((line) => ({ speaker: line.split('|')[0], text: line.split('|')[1] ?? '' })),
 * };
 * await ingest(['calls/'], 'calls.arrow', { readers: { log } });
 */
export type Reader = TranscriptReader | PassageReader;

export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}
