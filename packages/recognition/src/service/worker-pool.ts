// Shares jobs among worker processes. They are processes, not threads, so that a native runtime that crashes or
// runs out of memory costs one request and not the service.
import { type ChildProcess, fork } from 'node:child_process';
import { EnvironmentError, InputError, type TaskOptions, messageOf, range } from '@parlance/core';
import type { Answer, Job, Loaded, Reply, WorkerSetup } from './messages.js';

export class QueueFullError extends Error {}

export interface PoolOptions extends TaskOptions {
  workers: number;
  maxQueue: number;
}

interface Waiting {
  job: Job;
  isLong: boolean;
  resolve: (json: string) => void;
  reject: (error: unknown) => void;
}

/** Long jobs get this share of the queue, so that they neither fill memory nor crowd out short ones. */
const LONG_SHARE = 1 / 16;

export class WorkerPool {
  readonly #workers = new Set<ChildProcess>();
  readonly #idle = new Set<ChildProcess>();
  readonly #running = new Set<Waiting>();
  readonly #queue = new Set<Waiting>();
  #model: string | undefined;
  #people: number | undefined;
  #isClosed = false;

  private constructor(
    private readonly setup: WorkerSetup,
    private readonly options: PoolOptions,
  ) {}

  static async start(setup: WorkerSetup, options: PoolOptions): Promise<WorkerPool> {
    const pool = new WorkerPool(setup, options);
    const stop = (): void => pool.close();
    options.signal?.addEventListener('abort', stop);
    try {
      // One goes first, so that a download happens once and a bad model fails once.
      await pool.#addWorker();
      await Promise.all(range(options.workers - 1).map(() => pool.#addWorker()));
      options.signal?.throwIfAborted();
      return pool;
    } catch (error) {
      pool.close();
      throw error;
    } finally {
      options.signal?.removeEventListener('abort', stop);
    }
  }

  get loaded(): Loaded {
    const people = this.#people;
    return {
      model: JSON.parse(this.#model!) as Loaded['model'],
      gallery: people === undefined ? null : { people },
    };
  }

  get hasWorkers(): boolean {
    return this.#workers.size > 0;
  }

  get isIdle(): boolean {
    return this.#running.size + this.#queue.size === 0;
  }

  /** Resolves to JSON text. A job that is still waiting when `signal` aborts is dropped. */
  run(job: Job, isLong: boolean, signal: AbortSignal): Promise<string> {
    return new Promise((resolve, reject) => {
      const waiting = { job, isLong, resolve, reject };
      this.#queue.add(waiting);
      this.#dispatch();
      const drop = (error: unknown): void => void (this.#queue.delete(waiting) && waiting.reject(error));
      const { maxQueue } = this.options;
      if (
        this.#queue.size > maxQueue ||
        (isLong && countLong(this.#queue) > Math.ceil(LONG_SHARE * maxQueue))
      ) {
        drop(new QueueFullError('Too many requests are waiting. Try again shortly.'));
      }
      signal.addEventListener('abort', () => drop(new InputError('The client has gone.')));
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const worker of this.#workers) worker.kill('SIGKILL');
  }

  #dispatch(): void {
    for (const waiting of this.#queue) {
      if (!this.hasWorkers) {
        this.#queue.delete(waiting);
        waiting.reject(new EnvironmentError('No worker could be started again. Restart the service.'));
        continue;
      }
      const [worker] = this.#idle;
      if (!worker) return;
      // One worker is always left for short jobs.
      if (waiting.isLong && countLong(this.#running) >= Math.max(1, this.#workers.size - 1)) continue;
      this.#idle.delete(worker);
      this.#queue.delete(waiting);
      this.#running.add(waiting);
      void this.#ask(worker, waiting.job)
        .then(waiting.resolve, waiting.reject)
        .finally(() => {
          this.#running.delete(waiting);
          if (worker.connected) this.#idle.add(worker);
          this.#dispatch();
        });
    }
  }

  async #addWorker(): Promise<void> {
    const worker = fork(new URL('./worker.js', import.meta.url), {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.#workers.add(worker);
    try {
      const model = await this.#ask(worker, this.setup);
      if (model !== (this.#model ??= model)) {
        throw new EnvironmentError('The model has changed since the service started.');
      }
    } catch (error) {
      worker.kill('SIGKILL');
      this.#workers.delete(worker);
      throw error;
    }
    worker.once('exit', () => this.#replace(worker));
    this.#idle.add(worker);
    this.#dispatch();
  }

  async #ask(worker: ChildProcess, message: WorkerSetup | Job): Promise<string> {
    const { json, people } = await ask(worker, message);
    this.#people = people ?? this.#people;
    return json;
  }

  #replace(worker: ChildProcess): void {
    this.#workers.delete(worker);
    this.#idle.delete(worker);
    if (this.#isClosed) return;
    this.options.onWarning?.('A worker stopped. Starting another.');
    this.#addWorker().catch((error: unknown) => {
      if (!this.#isClosed) this.options.onWarning?.(`A worker could not be started: ${messageOf(error)}`);
      this.#dispatch();
    });
  }
}

function countLong(jobs: Iterable<Waiting>): number {
  return [...jobs].filter(({ isLong }) => isLong).length;
}

function ask(worker: ChildProcess, message: WorkerSetup | Job): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const settle = (reply: Reply): void => {
      worker.off('message', settle).off('exit', fail).off('error', fail);
      if ('json' in reply) return resolve(reply);
      reject(
        new { input: InputError, environment: EnvironmentError, fault: Error }[reply.kind](reply.failure),
      );
    };
    const fail = (): void => settle({ kind: 'environment', failure: 'A worker stopped before it answered.' });
    worker.on('message', settle).on('exit', fail).on('error', fail);
    worker.send(message, (error) => error && fail());
  });
}
