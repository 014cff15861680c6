// Finds the files that the user's paths stand for: files, folders and zip archives.
import { readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { InputError, messageOf } from '@parlance/core';
import type { ZipFile } from 'yauzl';
import { LIMITS } from '../limits.js';
import { type Source, fileSource } from './source.js';

export interface FoundSource extends Source {
  /** The user named this very file, so it must be read. */
  isNamed: boolean;
}

export interface WalkOptions {
  encoding?: string;
  signal?: AbortSignal;
  onSkip?: (path: string, reason: string) => void;
}

const HIDDEN = /^(?:\.|~\$|__MACOSX$)/;

/** Calls `use` with every file once, in a fixed order. Archives stay open until it returns. */
export async function withSources<Result>(
  paths: readonly string[],
  options: WalkOptions,
  use: (sources: FoundSource[]) => Promise<Result>,
): Promise<Result> {
  const walker = new Walker(options);
  try {
    const roots: string[] = [];
    for (const path of paths) {
      const isFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
      roots.push(resolve(isFolder || isZip(path) ? path : dirname(path)));
      await (isFolder ? walker.addFolder(path, 0) : walker.addFile(path, true));
    }
    const root = roots.reduce(sharedFolder, roots[0]);
    for (const source of walker.sources) source.name = relative(root, source.path).replaceAll(sep, '/');
    return await use(walker.sources);
  } finally {
    for (const archive of walker.archives) archive.close();
  }
}

class Walker {
  readonly sources: FoundSource[] = [];
  readonly archives: ZipFile[] = [];
  readonly #seen = new Set<string>();

  constructor(private readonly options: WalkOptions) {}

  async addFolder(folder: string, depth: number): Promise<void> {
    if (depth > LIMITS.depth) {
      throw new InputError(`${folder}: folders are nested deeper than the limit of ${LIMITS.depth} levels.`);
    }
    if (!(await this.#isNew(folder))) return;
    for (const name of (await readdir(folder)).sort()) {
      this.options.signal?.throwIfAborted();
      const path = join(folder, name);
      const stats = await stat(path).catch(() => undefined);
      if (HIDDEN.test(name)) this.options.onSkip?.(path, 'hidden');
      else if (stats?.isDirectory()) await this.addFolder(path, depth + 1);
      else if (stats?.isFile()) await this.addFile(path, false);
      else this.options.onSkip?.(path, 'a broken link, a pipe or a device');
    }
  }

  async addFile(path: string, isNamed: boolean): Promise<void> {
    const source = await fileSource(path, this.options.encoding);
    if (!(await this.#isNew(path))) return;
    if (!isZip(path)) this.sources.push({ ...source, isNamed });
    else if (isNamed) await this.#addArchive(path);
    // An archive usually lies beside its own unpacked copy.
    else this.options.onSkip?.(path, 'an archive inside a folder (name it to have it read)');
  }

  async #addArchive(path: string): Promise<void> {
    const { default: yauzl } = await import('yauzl');
    const members: FoundSource[] = [];
    try {
      const archive = await yauzl.openPromise(path, { autoClose: false });
      this.archives.push(archive);
      for await (const entry of archive.eachEntry()) {
        const name = entry.fileName;
        if (name.endsWith('/')) continue;
        if (name.split('/').some((part) => part !== '.' && HIDDEN.test(part))) {
          this.options.onSkip?.(join(path, name), 'hidden');
          continue;
        }
        members.push({
          path: join(path, name),
          name,
          size: entry.uncompressedSize,
          encoding: this.options.encoding,
          isNamed: false,
          open: () => archive.openReadStreamPromise(entry),
        });
      }
    } catch (error) {
      throw new InputError(`${path} is not a zip archive that can be read (${messageOf(error)}).`, {
        cause: error,
      });
    }
    for (const member of members.sort((one, other) => (one.name < other.name ? -1 : 1))) {
      this.sources.push(member);
    }
  }

  async #isNew(path: string): Promise<boolean> {
    const real = await realpath(path);
    if (this.#seen.has(real)) {
      this.options.onSkip?.(path, 'already read by another path');
      return false;
    }
    this.#seen.add(real);
    return true;
  }
}

function isZip(path: string): boolean {
  return /\.zip$/i.test(path);
}

function sharedFolder(one: string, other: string): string {
  let shared = one;
  while (relative(shared, other).split(sep)[0] === '..') shared = dirname(shared);
  return shared;
}
