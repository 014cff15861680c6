// Finds the input that a table's `file` cell means: its path or any end of it, with or without the extension.
import { resolve } from 'node:path';
import { InputError, groupBy } from '@parlance/core';
import { quote } from '../files/source.js';
import type { PlannedFile } from './plan.js';

export type FileIndex = (cell: string) => PlannedFile | undefined;

/** A table often names the recording from which the transcript was made. */
const RECORDING = /\.(?:wav|mp3|mp4|m4a|flac|ogg|opus|sph|webm|mov)$/i;

export function indexFiles(files: readonly PlannedFile[]): FileIndex {
  const exact = new Map(
    files.flatMap((file) => [file.stem, file.name].map((name) => [tidy(name), file] as const)),
  );
  const endings = groupBy(
    files.flatMap((file) => {
      const parts = tidy(resolve(file.path)).split('/');
      const ends = parts.map((_, start) => parts.slice(start).join('/'));
      const bare = ends.map((end) => end.replace(/(?:\.[^./]+)?(?:\.gz)?$/, ''));
      return [...new Set([...ends, ...bare])].map((end) => ({ end, file }));
    }),
    ({ end }) => end,
  );
  return (cell) => {
    const name = tidy(cell).replace(RECORDING, '');
    if (exact.has(name)) return exact.get(name);
    const found = endings.get(name) ?? endings.get(tidy(resolve(name))) ?? [];
    if (found.length > 1) {
      throw new InputError(
        `${quote(cell)} fits ${found.length} files, such as ${found[0].file.name} and ${found[1].file.name}. Give its folder too.`,
      );
    }
    return found[0]?.file;
  };
}

function tidy(path: string): string {
  return path.normalize('NFC').replaceAll('\\', '/').replace(/^\.\//, '');
}
