// Labels from outside a file: from the folders above it, and from metadata tables.
import { dirname, resolve, sep } from 'node:path';
import { InputError, groupBy } from '@parlance/core';
import type { DocumentLabels } from '../document.js';
import { readAllCsv } from '../files/csv.js';
import { fileSource, quote } from '../files/source.js';
import { columnFor } from '../readers/columns.js';
import { at, toGender, toLabel, toSplit } from '../readers/labels.js';
import type { FileIndex } from './file-index.js';
import type { PlannedFile } from './plan.js';
import { type TableRow, nameKey } from './speaker-tables.js';

const GIVEN = ['speaker', 'conversation', 'topic', 'domain', 'gender', 'role', 'split'] as const;
const KEYS = ['id', 'file', 'conversation', 'speaker'] as const;
const FILE_COLUMNS = ['file', 'filename', 'file_name', 'path'];

type Field = (typeof KEYS | typeof GIVEN)[number];

export type GivenLabels = Omit<DocumentLabels, 'id'>;

export interface Metadata {
  rows: TableRow[];
  /** Whether a row's speaker is meant for one document alone. */
  isById: boolean;
  ignoredColumns: string[];
  find(document: DocumentLabels, file: PlannedFile): GivenLabels | undefined;
}

function givenLabels(cellOf: (name: (typeof GIVEN)[number]) => string | undefined): GivenLabels {
  const label = (name: (typeof GIVEN)[number]): string | undefined => toLabel(cellOf(name), name);
  const labels = {
    ...Object.fromEntries(GIVEN.map((name) => [name, label(name)])),
    gender: toGender(label('gender')),
    split: toSplit(label('split')),
  };
  return Object.fromEntries(Object.entries(labels).filter(([, value]) => value !== undefined));
}

/** `pattern` names the folders just above each file, such as "topic/speaker". A `*` stands for any other. */
export function folderLabeller(pattern: string): (file: PlannedFile) => GivenLabels {
  const slots = pattern.split('/').filter(Boolean);
  const wrong = slots.find((slot) => slot !== '*' && !GIVEN.some((name) => name === slot));
  if (wrong !== undefined || slots.length === 0) {
    throw new InputError(
      `--folders holds ${quote(wrong ?? pattern)}. Join ${GIVEN.join(', ')} or * with slashes, as in topic/speaker.`,
    );
  }
  return ({ path, name }) => {
    // The input folder itself may be the first of them.
    if (name.split('/').length < slots.length) {
      throw new InputError(
        `${path} does not lie ${slots.length} folders deep, as --folders ${pattern} says.`,
      );
    }
    const folders = dirname(resolve(path)).normalize('NFC').split(sep).slice(-slots.length);
    return at(path, 1, () => givenLabels((label) => folders[slots.indexOf(label)]));
  };
}

/** A table keyed by its first column of: id, file, conversation, speaker. */
export async function readMetadata(path: string, findFile: FileIndex, encoding?: string): Promise<Metadata> {
  const find = (field: Field, names: readonly string[]): string | undefined =>
    field === 'file' ? FILE_COLUMNS.find((known) => names.includes(known)) : columnFor(field, names);
  const count = (names: string[], wanted: readonly Field[]): number =>
    wanted.filter((field) => find(field, names)).length;
  const table = await readAllCsv(await fileSource(path, encoding), {
    isHeader: (names) => count(names, KEYS) > 0 && count(names, ['id', 'file', ...GIVEN]) > 1,
    needs: `a key (${KEYS.join(', ')}) and a label (${GIVEN.join(', ')})`,
  });
  if (table.length === 0) throw new InputError(`${path} has a header and no rows.`);
  const names = Object.keys(table[0].cells);
  const columns = new Map([...KEYS, ...GIVEN].map((field) => [field, find(field, names)]));
  const columnOf = (field: Field): string => columns.get(field) ?? '';
  const key = KEYS.find(columnOf)!;
  const rows = table.map(({ line, cells }) =>
    at(path, line, () => {
      const cell = cells[columnOf(key)]!;
      const labels = givenLabels((name) => (name === key ? undefined : cells[columnOf(name)]));
      return {
        key: nameKey((key === 'file' ? findFile(cell)?.name : cell) ?? ''),
        labels,
        where: `${path}:${line}`,
        isUsed: false,
      };
    }),
  );
  const byKey = groupBy(rows, (row) => row.key || undefined);
  const isShared = key === 'file' || key === 'conversation';
  for (const own of byKey.values()) {
    for (const [first, ...others] of groupBy(
      own,
      ({ labels }) => (isShared && labels.speaker) || '',
    ).values()) {
      const other = others.find(({ labels }) => JSON.stringify(labels) !== JSON.stringify(first.labels));
      if (other)
        throw new InputError(`${other.where} and ${first.where} disagree about ${quote(first.key)}.`);
    }
  }
  return {
    rows,
    isById: key === 'id',
    ignoredColumns: names.filter((name) => ![...columns.values()].includes(name)),
    find(document, file) {
      const own = byKey.get(nameKey((key === 'file' ? file.name : document[key]) ?? '')) ?? [];
      // Several rows for one conversation describe its speakers one by one.
      const row =
        own.find(({ labels }) => labels.speaker === document.speaker) ??
        (own.every(({ labels }) => labels.speaker === own[0].labels.speaker) ? own[0] : undefined);
      for (const same of own) same.isUsed ||= same.labels.speaker === row?.labels.speaker;
      return row?.labels;
    },
  };
}
