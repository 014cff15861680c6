// Runs contestants in processes of their own, taking turns on the same batches, so that a busy moment hits them alike.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { EnvironmentError } from '@parlance/core';
import type { Job, Precision, Worker } from './job.js';

/** `peer` is written as the papers describe, and `tuned` as a skilled user would. The last two are variants of that. */
export type Entrant = `${'parlance' | 'peer' | 'tuned' | 'compiled' | 'onnx'} ${Precision}`;

export interface Timing {
  /** With the batch's preparation, and without compiling. */
  seconds: number;
  compiling: number;
}

export interface Outcome {
  seconds: number[];
  /** In all, the warm-ups included. */
  compileSeconds: number;
  peakBytes: number;
  results: number[][];
  products: ReturnType<NonNullable<Worker['products']>> | null;
}

export interface Schedule {
  python: string;
  /** Batches that are run first and not timed. */
  warmUps: number[];
  rounds: number[];
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

class Contestant {
  readonly seconds: number[] = [];
  compileSeconds = 0;
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #answers: AsyncIterator<string>;

  constructor(
    readonly name: Entrant,
    jobFile: string,
    python: string,
    { threads, folder, clock }: Job,
  ) {
    const [side, precision] = name.split(' ');
    const [command, ...args] =
      side !== 'parlance'
        ? [python, '-m', 'bench.peers.serve']
        : [process.execPath, '--import=tsx', '--conditions=parlance-source', here('workers/serve.ts')];
    const env = {
      ...process.env,
      OMP_NUM_THREADS: String(threads),
      // So that torch.compile's time is not hidden by an earlier run's cache.
      TORCHINDUCTOR_CACHE_DIR: join(folder, 'inductor'),
      // The processor clock does not see other processes.
      ...(clock === 'cpu' && { TORCHINDUCTOR_COMPILE_THREADS: '1' }),
      HF_HUB_DISABLE_PROGRESS_BARS: '1',
      TRANSFORMERS_VERBOSITY: 'error',
    };
    this.#child = spawn(command, [...args, jobFile, side, precision], {
      cwd: here('..'),
      env,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    // Either failure ends the answers, and `ask` reports that.
    this.#child.on('error', () => {}).stdin.on('error', () => {});
    this.#answers = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  }

  async ask<Answer>(request: 'run' | 'peak' | 'results' | 'products', batch?: number): Promise<Answer> {
    this.#child.stdin.write(`${JSON.stringify([request, batch])}\n`);
    const { done, value } = await this.#answers.next();
    if (!done) return JSON.parse(value) as Answer;
    throw new EnvironmentError(
      `The ${this.name} process ended early. The peers need a Python with tools/requirements-peers.txt: name it with --python.`,
    );
  }

  /** Returns the seconds that it took. */
  async run(batch: number): Promise<number> {
    const { seconds, compiling } = await this.ask<Timing>('run', batch);
    this.compileSeconds += compiling;
    return seconds;
  }

  stop(): void {
    this.#child.kill();
  }
}

/** Parlance must come first among `entrants`: it writes what the peers start from. */
export async function holdContest(
  job: Job,
  entrants: Entrant[],
  { python, warmUps, rounds }: Schedule,
): Promise<Map<Entrant, Outcome>> {
  const jobFile = join(job.folder, 'job.json');
  await writeFile(jobFile, JSON.stringify(job));
  const contestants: Contestant[] = [];
  try {
    for (const name of entrants) {
      console.error(`${job.work}: starting ${name}`);
      const contestant = new Contestant(name, jobFile, python, job);
      contestants.push(contestant);
      try {
        await contestant.ask('peak'); // Answered once it is ready.
        for (const batch of warmUps) await contestant.run(batch);
      } catch (error) {
        // These need a C++ compiler, or the onnx package. The row says which peers took part.
        if (!/^(compiled|onnx) /.test(name)) throw error;
        console.error(`warning: the ${name} peer cannot run here, and is left out.`);
        contestants.pop();
      }
    }
    for (const [round, batch] of rounds.entries()) {
      for (const contestant of contestants) contestant.seconds.push(await contestant.run(batch));
      const taken = contestants.map(({ name, seconds }) => `${name} ${seconds[round].toFixed(2)} s`);
      console.error(`${job.work}: round ${round + 1} of ${rounds.length}: ${taken.join(', ')}`);
    }
    const outcomes = new Map<Entrant, Outcome>();
    for (const contestant of contestants) {
      outcomes.set(contestant.name, {
        seconds: contestant.seconds,
        compileSeconds: contestant.compileSeconds,
        peakBytes: await contestant.ask('peak'),
        results: await contestant.ask('results'),
        products: await contestant.ask('products'),
      });
    }
    return outcomes;
  } finally {
    for (const contestant of contestants) contestant.stop();
  }
}

/** The largest difference between two sets of results. If `relative`, it is a share of the row's largest value. */
export function largestDifference(ours: number[][], theirs: number[][], relative: boolean): number {
  if (ours.flat().length !== theirs.flat().length) return Infinity;
  const gaps = theirs.map((row, index) => {
    const gap = Math.max(...row.map((value, place) => Math.abs(value - ours[index][place])));
    return relative ? gap / Math.max(...row.map(Math.abs)) : gap;
  });
  return Math.max(...gaps);
}
