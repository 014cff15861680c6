// What every step of a benchmark is given, and what a kind of benchmark gives back.
import type { TaskOptions } from '@parlance/core';
import type { InferenceOptions } from '@parlance/models';
import type { Cache } from './cache.js';
import type { Section } from './report/outline.js';

export interface Job {
  cache: Cache;
  seed: number;
  compute: Pick<InferenceOptions, 'device' | 'threads' | 'precision'>;
  task: TaskOptions;
  /** What was not in the cache. */
  computed: { texts: number; heads: number; scores: number };
  /** Closed when the benchmark ends. */
  opened: { close(): Promise<void> }[];
}

/** A benchmark whose data has been read. */
export interface Plan {
  /** Identifies the texts, labels, splits and trials. */
  corpusHash: string;
  run(): Promise<Findings>;
}

export interface Findings {
  sections: Section[];
  /** For MLflow and --json. */
  metrics: Record<string, number>;
  /** A hash of each model that was run. */
  models: Record<string, string>;
  /** Why each of the others was not. */
  notRun: Record<string, string>;
  /** Writers of further files and folders, by their names in the output folder. */
  outputs: Record<string, (path: string) => Promise<void>>;
}
