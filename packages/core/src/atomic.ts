// Atomic writes: a reader sees the old result or the whole new one, never a part.
import { existsSync } from 'node:fs';
import { link, mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from './errors.js';
import { PREVIOUS, clearAbandoned, temporaryBeside } from './temporary.js';
import { explainWriteFailure, refuseUnwritable } from './writable.js';

/** Paths that `refuseOverwrite` found free, until they are written. Another process may take one meanwhile. */
const expectedFree = new Set<string>();

/**
 * Call it before long work. It throws if `path` cannot be written, or exists and `force` is off. Without `force`,
 * the next atomic write to `path` also refuses to replace what another process has put there since.
 */
export function refuseOverwrite(path: string, force: boolean | undefined): void {
  expectedFree.delete(resolve(path));
  if (!force && existsSync(path)) {
    throw new InputError(`${path} already exists. Choose another path, or pass --force to replace it.`);
  }
  refuseUnwritable(path);
  if (!force) expectedFree.add(resolve(path));
}

/** Writes a whole file or nothing, and makes its folder if need be. */
export async function writeFileAtomic(path: string, content: string | Uint8Array): Promise<void> {
  await writeAtomic(path, async (temporary) => {
    const file = await open(temporary, 'w');
    await file.writeFile(content).finally(() => file.close());
  });
}

/** `writeFileAtomic` for a value as indented JSON. */
export async function writeJsonAtomic(path: string, value: unknown): Promise<void> {
  await writeFileAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

/**
 * Lets `write` create a file or a folder at a temporary path, flushes it to disk, then moves it to `path`.
 * A folder replaces a folder and a file a file; if `write` fails, what was at `path` stays.
 */
export async function writeAtomic<T>(path: string, write: (temporary: string) => Promise<T>): Promise<T> {
  const target = resolve(path);
  const temporary = temporaryBeside(target);
  const mayReplace = !expectedFree.delete(target);
  const fail = (error: unknown): never => {
    throw explainWriteFailure(path, error);
  };
  await mkdir(dirname(target), { recursive: true }).catch(fail);
  await clearAbandoned(target);
  try {
    const result = await write(temporary).catch((error: unknown) => {
      if (isAboutWriting(error, temporary)) fail(error);
      throw error;
    });
    await flush(temporary).catch(fail);
    await (mayReplace ? moveOver : moveToFree)(temporary, target).catch(fail);
    return result;
  } finally {
    if (existsSync(temporary)) await rm(temporary, { recursive: true, force: true });
  }
}

/** Writing a result often reads inputs too, and their errors must keep their own paths. */
function isAboutWriting(error: unknown, temporary: string): boolean {
  const { path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  return path === undefined ? syscall === 'write' : path.startsWith(temporary);
}

async function flush(path: string): Promise<void> {
  if (await isFolder(path)) {
    for (const entry of await readdir(path)) await flush(join(path, entry));
    return;
  }
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

async function moveToFree(source: string, target: string): Promise<void> {
  try {
    // Unlike rename(), link() fails if the name is taken.
    await link(source, target);
  } catch {
    // Folders cannot be linked, nor can files on some file systems.
    if (!existsSync(target)) return rename(source, target);
    throw new InputError(
      `Another process wrote ${target} while this one worked, and its result was kept. Choose another path, or pass --force to replace it.`,
    );
  }
}

async function moveOver(source: string, target: string): Promise<void> {
  if (!existsSync(target)) return rename(source, target);
  const replacesFolder = await isFolder(target);
  if (replacesFolder !== (await isFolder(source))) {
    throw new InputError(`${target} is a ${replacesFolder ? 'folder' : 'file'}. Choose another path.`);
  }
  if (!replacesFolder) return rename(source, target);
  // rename() cannot replace a folder that has contents.
  const previous = source + PREVIOUS;
  await rename(target, previous);
  await rename(source, target);
  await rm(previous, { recursive: true });
}

async function isFolder(path: string): Promise<boolean> {
  return (await stat(path)).isDirectory();
}
