// The data model: what one speaker said in one conversation, or one written text.
import type { Trimming } from './text/trim.js';

/** A model is fitted on `train`, selected and calibrated on `dev`, and measured on `test`. */
export const SPLITS = ['train', 'dev', 'test'] as const;
/** The part of a corpus that a document belongs to. */
export type Split = (typeof SPLITS)[number];

/** The labels that hold free text. */
export const LABEL_NAMES = ['speaker', 'conversation', 'topic', 'gender', 'role', 'domain'] as const;
export type LabelName = (typeof LABEL_NAMES)[number];

/** Everything about a document except its text. */
export interface DocumentLabels {
  id: string;
  speaker?: string;
  conversation?: string;
  topic?: string;
  gender?: string;
  role?: string;
  /** A kind of speech as one source transcribes it. Documents are only ever paired within a domain. */
  domain?: string;
  split?: Split;
}

/** What one speaker said in one conversation, or one written text. */
export interface Document extends DocumentLabels {
  utterances: string[];
  meta?: Record<string, unknown>;
}

/** What a corpus knows of a document without reading its text. */
export interface DocumentEntry extends DocumentLabels {
  utteranceCount: number;
  wordCount: number;
  /** Equal for equal texts. */
  textHash: string;
  /** The speaker's name in the corpus that the document comes from, if `joinCorpora` had to change it. */
  sourceSpeaker?: string;
  /** In joined corpora: how this document was trimmed, if its source skipped more utterances than the others. */
  trimming?: Trimming;
}

/** The name by which a model remembers the speaker: the same whether or not the corpus is joined to others. */
export function lastingSpeaker({ speaker, sourceSpeaker }: DocumentEntry): string | undefined {
  return sourceSpeaker ?? speaker;
}
