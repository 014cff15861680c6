// What a contestant is told to do. Parlance's workers and the Python peers read the same file.
import type { Device } from '@parlance/engine';

export interface Passage {
  speaker: string;
  utterances: string[];
}

export interface Job {
  work: 'luar' | 'adhominem' | 'embedding' | 'bootstrap';
  device: Device;
  threads: number;
  /** Where Parlance leaves its first weights and its token ids for the peer. */
  folder: string;
  /** The corpus that a vocabulary is built from. */
  corpus?: string;
  /** The folder of a published transformer. */
  model?: string;
  /** LUAR cuts an utterance to this many tokens, and its peer pads it to as many. */
  tokens?: number;
  /** Round i works on batch i, starting over if there are fewer batches than rounds. */
  batches: Passage[][];
  trials?: { scores: number[]; same: boolean[] };
}

export type Precision = 'float32' | 'bfloat16' | 'int8';

/** What a worker does. Each request is one line of JSON, and so is its answer. */
export interface Worker {
  /** Timed. */
  run(batch: number): Promise<void>;
  /** Numbers that every contestant must agree on. */
  results(): number[][];
  /** The operations in a batch's matrix products, and how many of them this machine does in a second. */
  products?(): { operations: number[]; rate: number };
}
