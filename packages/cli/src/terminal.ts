// Progress, messages and warnings on stderr: a bar on a terminal, and a line now and then in a log.
import type { Progress, TaskOptions } from '@parlance/core';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const LOG_LINE_MS = 15_000;

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export class Terminal {
  /** When each task was first seen and how far it was then, which is not zero in a resumed run. */
  readonly #starts = new Map<string, { time: number; done: number; latest: number }>();
  readonly #warnings = new Set<string>();
  #lastShown = Date.now();
  #hasBar = false;

  callbacks(): TaskOptions {
    return {
      onProgress: (progress) => this.#show(progress),
      onMessage: (message) => this.say(message),
      onWarning: (message) => {
        if (!this.#warnings.has(message)) this.say(`warning: ${message}`);
        this.#warnings.add(message);
      },
    };
  }

  say(line: string): void {
    this.clear();
    process.stderr.write(`${line}\n`);
  }

  clear(): void {
    if (this.#hasBar) process.stderr.write('\r\x1b[K');
    this.#hasBar = false;
  }

  #show({ task, done, total, detail }: Progress): void {
    const now = Date.now();
    let start = this.#starts.get(task);
    // A count that falls means that the task has begun again, perhaps after stopping early.
    if (!start || done < start.latest) this.#starts.set(task, (start = { time: now, done, latest: done }));
    start.latest = done;
    if (done === total) this.#starts.delete(task);
    const { isTTY, columns } = process.stderr;
    if (now - this.#lastShown < (isTTY ? REDRAW_MS : LOG_LINE_MS)) return;
    this.#lastShown = now;

    const parts = [task];
    if (total && isTTY) {
      parts.push('█'.repeat(Math.round(BAR_WIDTH * Math.min(done / total, 1))).padEnd(BAR_WIDTH, '░'));
    }
    parts.push(total ? `${done}/${total}` : String(done));
    if (total && done > start.done) {
      const secondsEach = (now - start.time) / 1000 / (done - start.done);
      parts.push(`${formatDuration(secondsEach * (total - done))} left`);
    }
    if (detail) parts.push(detail);
    if (!isTTY) return this.say(parts.join('  '));
    process.stderr.write(`\r\x1b[K${parts.join('  ').slice(0, (columns || 80) - 1)}`);
    this.#hasBar = true;
  }
}
