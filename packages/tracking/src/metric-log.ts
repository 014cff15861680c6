// metrics.jsonl: an append-only log in which each (step, metric) appears once, however often a run is resumed.
import { appendFileSync, createReadStream, existsSync, truncateSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { explainWriteFailure } from '@parlance/core/internal';
import { z } from 'zod';
import { storeNumbers, storedNumber } from './record.js';

const VERSION = 1;

const lineSchema = z.object({
  step: z.number(),
  /** Milliseconds since 1970. */
  time: z.number(),
  values: z.record(z.string(), storedNumber),
});

/** The metrics that were logged at one step. */
export type MetricLine = z.output<typeof lineSchema>;

/** The whole lines from byte `start` on, and the byte after the last of them. A torn line is no data. */
export async function readMetricLines(
  path: string,
  start = 0,
): Promise<{ lines: MetricLine[]; end: number }> {
  if (!existsSync(path)) return { lines: [], end: start };
  const bytes = await buffer(createReadStream(path, { start }));
  const length = bytes.lastIndexOf('\n') + 1;
  const lines = bytes.toString('utf8', 0, length).split('\n').flatMap(parseLine);
  return { lines, end: start + length };
}

function parseLine(text: string): MetricLine[] {
  try {
    return [lineSchema.parse(JSON.parse(text))];
  } catch {
    // A power cut can leave rubbish in mid-file. The replayed steps then log those points again.
    return [];
  }
}

export class MetricLog {
  readonly #path: string;
  readonly #logged: Set<string>;
  #size: number;

  private constructor(path: string, lines: MetricLine[], size: number) {
    this.#path = path;
    this.#size = size;
    this.#logged = new Set(
      lines.flatMap(({ step, values }) => Object.keys(values).map((key) => `${step} ${key}`)),
    );
  }

  /** The caller must hold the run's lock. */
  static async open(path: string): Promise<MetricLog> {
    const { lines, end } = await readMetricLines(path);
    appendFileSync(path, '');
    truncateSync(path, end);
    return new MetricLog(path, lines, end);
  }

  /** The number of points so far. */
  get count(): number {
    return this.#logged.size;
  }

  /** A point that is already there is kept: steps replayed from a checkpoint compute the same values. */
  append(step: number, values: Readonly<Record<string, number>>): void {
    const fresh = Object.entries(values).filter(([key]) => !this.#logged.has(`${step} ${key}`));
    if (fresh.length === 0) return;
    const stored = {
      version: VERSION,
      step,
      time: Date.now(),
      values: storeNumbers(Object.fromEntries(fresh)),
    };
    const line = `${JSON.stringify(stored)}\n`;
    try {
      appendFileSync(this.#path, line);
    } catch (error) {
      // A full disk can take half a line.
      truncateSync(this.#path, this.#size);
      throw explainWriteFailure(this.#path, error);
    }
    this.#size += Buffer.byteLength(line);
    for (const [key] of fresh) this.#logged.add(`${step} ${key}`);
  }
}
