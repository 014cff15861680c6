// What a contestant is told to do. Parlance's workers and the Python peers read the same file.
import type { Device } from '@parlance/engine';
import type { StyleVocabulary } from '@parlance/models/internal';

export interface Passage {
  speaker: string;
  utterances: string[];
}

export interface Job {
  work: 'luar' | 'adhominem' | 'embedding' | 'counting' | 'bootstrap';
  device: Device;
  threads: number;
  /** `cpu` counts the processor time of all threads, which other programs disturb less. */
  clock?: 'wall' | 'cpu';
  /** Where Parlance leaves its first weights and its vocabulary for the peers. */
  folder: string;
  /** The corpus that a vocabulary is built from. */
  corpus?: string;
  /** The folder of a published transformer. */
  model?: string;
  /** LUAR cuts an utterance to this many tokens, and its peer pads it to as many. */
  tokens?: number;
  /** Each is worked on once. */
  batches: Passage[][];
  /** The terms to count. */
  vocabulary?: StyleVocabulary;
  trials?: { scores: number[]; same: boolean[] };
}

export type Precision = 'float32' | 'bfloat16' | 'int8';

/** What a worker does. Each request is one line of JSON, and so is its answer. */
export interface Worker {
  /** From text to arrays. It is timed together with the `run` that follows. */
  prepare?(batch: number): void;
  run(batch: number): Promise<void>;
  /** How many programs it has compiled so far. A run that compiles one is repeated, to tell the two times apart. */
  compilations?(): number;
  /** Numbers that every contestant must agree on. */
  results(): number[][];
  /** The operations in a batch's matrix products, and how many of them this machine does in a second. */
  products?(): { operations: number[]; rate: number };
}

/** The job's clock, in seconds. */
export function clockOf({ clock }: Job): () => number {
  if (clock !== 'cpu') return () => performance.now() / 1000;
  return () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  };
}
