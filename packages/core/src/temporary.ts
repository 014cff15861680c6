// Temporary files beside a result. Each name says which process made it, so that what a killed process left,
// perhaps transcripts, can be told from work in progress and removed.
import { createHash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rename, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isDead } from './process.js';

/** Ends the name of a folder that was moved aside for its replacement. */
export const PREVIOUS = '.previous';

/** A writer may keep drafts beside its temporary file, under that name with a further ending. */
const NAME = /^\.(?<result>.+)\.(?:(?<host>[0-9a-f]{6})-(?<pid>\d+)-)?[0-9a-f]{8}\.tmp(?:\.\w+)?$/s;
/** A process on another machine cannot be asked, so its file counts as abandoned once it is this old. */
const SILENCE_MS = 24 * 3600 * 1000;

export function temporaryBeside(path: string): string {
  const owner = `${hostTag()}-${process.pid}`;
  return join(dirname(path), `.${basename(path)}.${owner}-${randomBytes(4).toString('hex')}.tmp`);
}

/** Removes the temporary files beside `target` whose process has died. One that cannot be removed stays. */
export async function clearAbandoned(target: string): Promise<void> {
  const folder = dirname(target);
  for (const name of await readdir(folder).catch(() => [])) {
    const parts = NAME.exec(name)?.groups;
    if (!parts) continue;
    const [path, result] = [join(folder, name), join(folder, parts.result)];
    try {
      // Version 0.1.0 named no owner. Its draft of the very result that is being written again is of no use.
      const isSuperseded = parts.host === undefined && result === target;
      const isGone = parts.host === hostTag() ? await isDead(Number(parts.pid)) : await isSilent(path);
      if (!isSuperseded && !isGone) continue;
      // A kill between the two renames that replace a folder leaves its only whole copy here.
      if (name.endsWith(PREVIOUS) && !existsSync(result)) await rename(path, result);
      else await rm(path, { recursive: true, force: true });
    } catch {
      // It is another user's, or another process has just cleared it.
    }
  }
}

async function isSilent(path: string): Promise<boolean> {
  const { mtimeMs, ctimeMs } = await stat(path);
  // A folder that was moved aside a moment ago may have been written long before.
  return Date.now() - (path.endsWith(PREVIOUS) ? ctimeMs : mtimeMs) > SILENCE_MS;
}

function hostTag(): string {
  return createHash('sha256').update(hostname()).digest('hex').slice(0, 6);
}
