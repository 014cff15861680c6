// A lock between processes that survives `kill -9`: the lock file names its owner, and a dead owner's lock is free.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { codeOf } from './errors.js';
import { birthOf, isDead } from './process.js';
import type { TaskOptions } from './task.js';
import { explainWriteFailure } from './writable.js';

/** A lock that this process holds. */
export interface Lock {
  release(): Promise<void>;
}

const HEARTBEAT_MS = 10_000;
/** An owner on another machine cannot be asked, so it counts as dead once its heartbeat is this old. */
const SILENCE_MS = 300_000;

/** Takes the lock at `path`, or returns undefined if a live process holds it. */
export async function tryLock(path: string): Promise<Lock | undefined> {
  await mkdir(dirname(path), { recursive: true }).catch((error: unknown) => {
    throw explainWriteFailure(dirname(path), error);
  });
  if (!(await claim(path))) {
    if (!(await isAbandoned(path))) return undefined;
    // Clearing is locked too, or a slow process could clear the lock that a quicker one has just taken.
    const clearing = await tryLock(`${path}.clearing`);
    if (!clearing) return undefined;
    if (await isAbandoned(path)) await rm(path, { force: true });
    await clearing.release();
    if (!(await claim(path))) return undefined;
  }
  const beat = (): void => void utimes(path, new Date(), new Date()).catch(() => undefined);
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  return {
    release: async () => {
      clearInterval(heartbeat);
      await rm(path, { force: true });
    },
  };
}

/** Whether a live process holds the lock at `path`. */
export async function isLocked(path: string): Promise<boolean> {
  return existsSync(path) && !(await isAbandoned(path));
}

/** Takes the lock at `path`, once it is free. */
export async function waitForLock(path: string, options: TaskOptions = {}): Promise<Lock> {
  for (let attempt = 0; ; attempt++) {
    const lock = await tryLock(path);
    if (lock) return lock;
    if (attempt === 0) options.onMessage?.(`Waiting for another process to release ${path}`);
    await setTimeout(250, undefined, { signal: options.signal });
  }
}

/** A hard link appears with its content in one step, and fails if the name is taken. */
async function claim(path: string): Promise<boolean> {
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, `${hostname()}\n${process.pid}\n${await birthOf(process.pid)}\n`, { flush: true });
    await link(draft, path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw explainWriteFailure(dirname(path), error);
  } finally {
    if (existsSync(draft)) await rm(draft);
  }
}

async function isAbandoned(path: string): Promise<boolean> {
  try {
    const [host, pid, birth] = (await readFile(path, 'utf8')).split('\n');
    if (host !== hostname()) return Date.now() - (await stat(path)).mtimeMs > SILENCE_MS;
    return await isDead(Number(pid), birth);
  } catch {
    // It was released just now.
    return false;
  }
}
