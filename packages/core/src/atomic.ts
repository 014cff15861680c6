// Atomic writes: a reader sees the old result or the whole new one, never a part.
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { randomBytes } from 'node:crypto';
import { InputError } from './errors.js';

export function refuseOverwrite(path: string, force: boolean | undefined): void {
  if (!force && existsSync(path)) {
    throw new InputError(`${path} already exists. Choose another path, or pass --force to replace it.`);
  }
}

export async function writeFileAtomic(path: string, content: string | Uint8Array): Promise<void> {
  await writeAtomic(path, async (temporary) => {
    const file = await open(temporary, 'w');
    await file.writeFile(content).finally(() => file.close());
  });
}

export async function writeJsonAtomic(path: string, value: unknown): Promise<void> {
  await writeFileAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

/**
 * Lets `write` create a file or a folder at a temporary path, flushes it to disk, then moves it to `path`.
 * A folder replaces a folder and a file a file; if `write` fails, what was at `path` stays.
 */
export async function writeAtomic<T>(path: string, write: (temporary: string) => Promise<T>): Promise<T> {
  const target = resolve(path);
  const temporary = join(dirname(target), `.${basename(target)}.${randomBytes(4).toString('hex')}.tmp`);
  await mkdir(dirname(target), { recursive: true });
  try {
    const result = await write(temporary);
    await flush(temporary);
    await moveOver(temporary, target);
    return result;
  } finally {
    await rm(temporary, { recursive: true, force: true });
  }
}

async function flush(path: string): Promise<void> {
  if (await isFolder(path)) {
    for (const entry of await readdir(path)) await flush(join(path, entry));
    return;
  }
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

async function moveOver(source: string, target: string): Promise<void> {
  if (!existsSync(target)) return rename(source, target);
  const replacesFolder = await isFolder(target);
  if (replacesFolder !== (await isFolder(source))) {
    throw new InputError(`${target} is a ${replacesFolder ? 'folder' : 'file'}. Choose another path.`);
  }
  if (!replacesFolder) return rename(source, target);
  // rename() cannot replace a folder that has contents.
  const previous = `${source}.previous`;
  await rename(target, previous);
  await rename(source, target);
  await rm(previous, { recursive: true });
}

async function isFolder(path: string): Promise<boolean> {
  return (await stat(path)).isDirectory();
}
