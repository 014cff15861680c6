// The parts of a model, and the plain-data form in which each is stored.
import type { TaskOptions } from '@parlance/core';
import type { Device, Weights } from '@parlance/engine';
import type { Runtime } from '@parlance/engine/network';

/** All that a model may read of a document. Only the optional topic prefix reads `topic`. */
export interface Transcript {
  utterances: readonly string[];
  topic?: string;
}

/** An encoder, scorer or calibrator as data: what training produces and the model folder holds. */
export interface StoredPart {
  kind: string;
  /** JSON. */
  settings: Record<string, unknown>;
  weights: Weights;
  /** Text files by name, such as a vocabulary or tokenizer.json. */
  files: Record<string, string>;
}

/** Where and how an encoder runs. */
export interface InferenceOptions extends TaskOptions {
  device?: Device;
  threads?: number;
  /** `int8` trades a little accuracy for speed in transformer encoders. */
  precision?: 'float32' | 'int8';
  /** What runs a neural encoder: ONNX Runtime by default. Training uses `tensorflow`, so that it needs only one. */
  runtime?: Runtime;
}

/** The share of an encoder's attention that each token of each utterance received. All weights sum to 1. */
export type Attention = { text: string; weight: number }[][];

/** The named features of one transcript, for encoders that count things. */
export interface Features {
  /** How often each feature occurs. Keys are `view:text`, such as `words:you know`. */
  counts: ReadonlyMap<string, number>;
  /** The transcript's vector if this feature had carried no information. */
  vectorWithout(key: string): Float32Array;
  /** The place of each feature in the vector, for those that have one of their own. */
  columnOf?(key: string): number | undefined;
}

/** Turns transcripts into vectors. */
export interface Encoder {
  readonly dimension: number;
  /** One vector for each transcript, whatever else is in the call. */
  embed(transcripts: readonly Transcript[], options?: TaskOptions): Promise<Float32Array[]>;
  attention?(transcript: Transcript): Promise<Attention>;
  features?(transcript: Transcript): Features;
  /** About how many of a text's words lie past what the encoder reads. Absent if it always reads them all. */
  unreadWords?(transcript: Transcript): number;
  dispose?(): Promise<void>;
}

/** Makes an encoder from its stored form. */
export type EncoderLoader = (stored: StoredPart, options: InferenceOptions) => Promise<Encoder>;

/** Axes on which a speaker's style is N(0, diag(between)), and a text adds N(0, I / precision). */
export interface StyleSpace<Prepared = unknown> {
  /** What its log ratio is multiplied by in the score. */
  weight: number;
  between: Float32Array;
  observe(prepared: Prepared): { point: Float64Array; precision: number };
  /** What the likeness of two texts off the axes adds to their log ratio. */
  offAxes(left: Prepared, right: Prepared): number;
}

/** Turns two vectors into a score. Higher means same speaker. */
export interface Scorer<Prepared = unknown> {
  /** The work on one vector that all its trials share. */
  prepare(vector: Float32Array): Prepared;
  compare(left: Prepared, right: Prepared): number;
  /**
   * A few hundred numbers at most, whose dot product with another's is about the part of `compare` that depends on
   * both. Large searches shortlist with it.
   */
  sketch?(prepared: Prepared): Float32Array;
  /** The two-covariance models inside the score. With them, several texts of one person are pooled exactly. */
  styleSpaces?: readonly StyleSpace<Prepared>[];
  /** The part of the score that its style spaces do not give, on their axes or off them. Absent if they give all. */
  outsideSpaces?(left: Prepared, right: Prepared): number;
  /** What each place of the two vectors adds to their score. The effects add up to it. */
  effects?(left: Float32Array, right: Float32Array): Float64Array;
}
