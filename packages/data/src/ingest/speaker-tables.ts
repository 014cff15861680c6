// The speaker map, which says who each voice is: by file and label, or by document id as `link` writes it.
import { InputError } from '@parlance/core';
import { type CsvRow, readAllCsv, unguardText } from '../files/csv.js';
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
  findById(id: string): Identity | undefined;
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
  const isByLabel = (names: string[]): boolean =>
    names.includes('label') && (names.includes('file') || names.includes('conversation'));
  const shape = {
    isHeader: (names: string[]) =>
      (names.includes('speaker') || names.includes('person')) && (isByLabel(names) || names.includes('id')),
    needs: 'the columns file, label, speaker; or id, person',
  };
  const rows = new Map<string, Identity & TableRow>();
  const keyOf = (place: string, label: string): string => `${place}\0${nameKey(label).toLowerCase()}`;
  const documentIn = ({ id }: CsvRow['cells']): { key: string; voice: string } => {
    if (!id) throw new InputError('a row needs an id.');
    return { key: `id ${unguardText(id)}`, voice: quote(id) };
  };
  const voiceIn = ({ conversation, file: name, label }: CsvRow['cells']): { key: string; voice: string } => {
    const place = conversation || name;
    if (!place || !label) throw new InputError('a row needs a file and a label.');
    // In a table of many conversations, `file` may name one of them.
    const file = conversation ? undefined : findFile(place);
    const key = keyOf(file ? `file ${file.name}` : `conversation ${place}`, label);
    return { key, voice: `${quote(label)} in ${quote(place)}` };
  };
  const use = (key: string): Identity | undefined => {
    const row = rows.get(key);
    if (row) row.isUsed = true;
    return row;
  };
  for (const { line, cells } of await readAllCsv(await fileSource(path, encoding), shape)) {
    at(path, line, () => {
      const isById = 'id' in cells && ('person' in cells || !isByLabel(Object.keys(cells)));
      const { key, voice } = isById ? documentIn(cells) : voiceIn(cells);
      const speaker = toLabel(unguardText(cells.person ?? cells.speaker!), 'speaker');
      const earlier = rows.get(key);
      if (earlier && earlier.speaker !== speaker) {
        throw new InputError(`${voice} is already somebody else, at ${earlier.where}.`);
      }
      const [role, gender] = [toLabel(cells.role, 'role'), toGender(toLabel(cells.gender, 'gender'))];
      rows.set(key, { speaker, role, gender, where: `${path}:${line}`, isUsed: false });
    });
  }
  return {
    rows: [...rows.values()],
    find: (file, conversation, label) =>
      use(keyOf(`conversation ${conversation}`, label)) ?? use(keyOf(`file ${file.name}`, label)),
    findById: (id) => use(`id ${id}`),
  };
}
