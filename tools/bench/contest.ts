// Runs contestants in processes of their own, taking turns on the same batches, so that a busy moment hits them alike.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { EnvironmentError } from '@parlance/core';
import type { Job, Precision, Worker } from './job.js';

export type Entrant = `${'parlance' | 'peer'} ${Precision}`;

export interface Outcome {
  seconds: number[];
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
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #answers: AsyncIterator<string>;

  constructor(
    readonly name: Entrant,
    jobFile: string,
    python: string,
    threads: number,
  ) {
    const [side, precision] = name.split(' ');
    const [command, ...args] =
      side === 'peer'
        ? [python, '-m', 'bench.peers.serve']
        : [process.execPath, '--import=tsx', '--conditions=parlance-source', here('workers/serve.ts')];
    const env = {
      ...process.env,
      OMP_NUM_THREADS: String(threads),
      HF_HUB_DISABLE_PROGRESS_BARS: '1',
      TRANSFORMERS_VERBOSITY: 'error',
    };
    this.#child = spawn(command, [...args, jobFile, precision], {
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
  const times = new Map<Contestant, number[]>();
  try {
    for (const name of entrants) {
      console.error(`${job.work}: starting ${name}`);
      const contestant = new Contestant(name, jobFile, python, job.threads);
      times.set(contestant, []);
      await contestant.ask('peak'); // Answered once it is ready.
      for (const batch of warmUps) await contestant.ask('run', batch);
    }
    for (const [round, batch] of rounds.entries()) {
      for (const [contestant, seconds] of times) seconds.push(await contestant.ask('run', batch));
      const taken = [...times].map(([{ name }, seconds]) => `${name} ${seconds[round].toFixed(2)} s`);
      console.error(`${job.work}: round ${round + 1} of ${rounds.length}: ${taken.join(', ')}`);
    }
    const outcomes = new Map<Entrant, Outcome>();
    for (const [contestant, seconds] of times) {
      outcomes.set(contestant.name, {
        seconds,
        peakBytes: await contestant.ask('peak'),
        results: await contestant.ask('results'),
        products: await contestant.ask('products'),
      });
    }
    return outcomes;
  } finally {
    for (const contestant of times.keys()) contestant.stop();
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
