// Finds out before long work that its result could not be written, and says why a write failed.
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { EnvironmentError, InputError, ParlanceError, codeOf, messageOf } from './errors.js';
import { temporaryBeside } from './temporary.js';

const NO_ROOM = new Map([
  ['ENOSPC', 'the disk is full'],
  ['EDQUOT', 'your disk quota is used up'],
  ['EFBIG', 'it passes the limit on the size of a file'],
]);
const NO_RIGHT = new Map([
  ['EACCES', 'you may not write in that folder'],
  ['EPERM', 'you may not write in that folder'],
  ['EROFS', 'the file system is read-only'],
  // How /proc and other folders that the system fills refuse a new name.
  ['ENOENT', 'no file can be made in that folder'],
  ['ENOTDIR', 'a part of that path is a file'],
  ['EEXIST', 'a part of that path is a file'],
  ['ENAMETOOLONG', 'the name is too long'],
]);

/** Throws unless a file can be made at `path`, or in it if it is a folder. Makes no folder and leaves no file. */
export function refuseUnwritable(path: string): void {
  let existing = resolve(path);
  while (!existsSync(existing)) existing = dirname(existing);
  const found = statSync(existing);
  const isReplaced = existing === resolve(path) && !found.isDirectory();
  if (isReplaced && !found.isFile()) {
    throw new InputError(`Cannot write ${path}: it is a device or a pipe. Name a file.`);
  }
  // A real write, because permission bits say nothing of root, quotas or a network's file server.
  const probe = temporaryBeside(isReplaced ? existing : join(existing, 'probe'));
  try {
    writeFileSync(probe, '\n');
  } catch (error) {
    throw explainWriteFailure(path, error);
  } finally {
    if (existsSync(probe)) rmSync(probe);
  }
}

/** A system error from writing `path`, as an error that names the path and the fix. It keeps its `code`. */
export function explainWriteFailure(path: string, error: unknown): unknown {
  // One write may make its temporary file by another. Only the outer one has a path that the user knows.
  if (error instanceof ParlanceError && 'path' in error) return explainWriteFailure(path, error.cause);
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const code = codeOf(error) ?? '';
  const [noRoom, noRight] = [NO_ROOM.get(code), NO_RIGHT.get(code)];
  const explained = noRight
    ? new InputError(`Cannot write ${path}: ${noRight}. Choose another path.`, { cause: error })
    : new EnvironmentError(
        `Cannot write ${path}: ${noRoom ? `${noRoom}. Make room, or write to another disk` : messageOf(error)}.`,
        { cause: error },
      );
  return Object.assign(explained, { code, path });
}
