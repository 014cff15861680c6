// How long work talks to its caller. Libraries never print.
import { setImmediate } from 'node:timers/promises';

/** How far a piece of long work has come. */
export interface Progress {
  /** What is being done, such as "embedding". */
  task: string;
  done: number;
  /** Absent when the amount of work is unknown. */
  total?: number;
  /** A short status, such as the current loss. */
  detail?: string;
}

/** What every long function takes: a way to stop it, and to hear from it. */
export interface TaskOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** A line worth keeping, such as an epoch's metrics. */
  onMessage?: (message: string) => void;
  onWarning?: (message: string) => void;
}

/** Reports progress, lets signal handlers run, and throws if the task was aborted. Await it in every long loop. */
export async function reportProgress(options: TaskOptions, progress: Progress): Promise<void> {
  options.onProgress?.(progress);
  await setImmediate();
  options.signal?.throwIfAborted();
}
