// The two tables that say who speaks: a speaker map (file, label, speaker) and aliases (alias, speaker).
import { InputError } from '@parlance/core';
import { readAllCsv, withColumns } from '../files/csv.js';
import { fileSource, quote } from '../files/source.js';
import { at, toGender, toLabel } from '../readers/labels.js';
import { squeeze } from '../text/normalise.js';
import type { FileIndex } from './file-index.js';
import type { PlannedFile } from './plan.js';

export interface Identity {
  speaker?: string;
  role?: string;
  gender?: string;
}

/** A row of a side table. Rows that nothing used are reported, as they are usually mistakes. */
export interface TableRow {
  where: string;
  isUsed: boolean;
}

export interface SpeakerMap {
  rows: TableRow[];
  find(file: PlannedFile, conversation: string | undefined, label: string): Identity | undefined;
}

export interface Aliases {
  rows: TableRow[];
  resolve(name: string): string;
}

/** One spelling for a name, however its accents are composed and its words spaced. */
export function nameKey(name: string): string {
  return squeeze(name.normalize('NFC'));
}

export async function readSpeakerMap(
  path: string,
  findFile: FileIndex,
  encoding?: string,
): Promise<SpeakerMap> {
  const shape = {
    isHeader: (names: string[]) =>
      ['label', 'speaker'].every((name) => names.includes(name)) &&
      (names.includes('file') || names.includes('conversation')),
    needs: 'the columns file, label, speaker',
  };
  const rows = new Map<string, Identity & TableRow>();
  const keyOf = (place: string, label: string): string => `${place}\0${nameKey(label).toLowerCase()}`;
  for (const { line, cells } of await readAllCsv(await fileSource(path, encoding), shape)) {
    at(path, line, () => {
      const [place, label] = [cells.conversation || cells.file, cells.label];
      if (!place || !label) throw new InputError('a row needs a file and a label.');
      const speaker = toLabel(cells.speaker, 'speaker');
      // In a table of many conversations, `file` may name one of them.
      const file = cells.conversation ? undefined : findFile(place);
      const key = keyOf(file ? `file ${file.name}` : `conversation ${place}`, label);
      const earlier = rows.get(key);
      if (earlier && earlier.speaker !== speaker) {
        throw new InputError(
          `${quote(label)} in ${quote(place)} is already somebody else, at ${earlier.where}.`,
        );
      }
      const [role, gender] = [toLabel(cells.role, 'role'), toGender(toLabel(cells.gender, 'gender'))];
      rows.set(key, { speaker, role, gender, where: `${path}:${line}`, isUsed: false });
    });
  }
  return {
    rows: [...rows.values()],
    find(file, conversation, label) {
      const row =
        rows.get(keyOf(`conversation ${conversation}`, label)) ?? rows.get(keyOf(`file ${file.name}`, label));
      if (row) row.isUsed = true;
      return row;
    },
  };
}

export async function readAliases(path: string, encoding?: string): Promise<Aliases> {
  const rows = new Map<string, TableRow & { speaker: string }>();
  for (const { line, cells } of await readAllCsv(
    await fileSource(path, encoding),
    withColumns('alias', 'speaker'),
  )) {
    const where = `${path}:${line}`;
    const [alias, speaker] = [nameKey(cells.alias!), nameKey(cells.speaker!)];
    if (!alias || !speaker) throw new InputError(`${where}: a row needs an alias and a speaker.`);
    const earlier = rows.get(alias);
    if (earlier && earlier.speaker !== speaker) {
      throw new InputError(`${where}: ${quote(alias)} is already somebody else, at ${earlier.where}.`);
    }
    if (alias !== speaker) rows.set(alias, { speaker, where, isUsed: false });
  }
  return {
    rows: [...rows.values()],
    resolve(name) {
      let resolved = name;
      for (let row, steps = 0; (row = rows.get(nameKey(resolved))); resolved = row.speaker) {
        if (++steps > rows.size)
          throw new InputError(`${row.where}: the aliases of ${quote(name)} go in a circle.`);
        row.isUsed = true;
      }
      return resolved;
    },
  };
}
