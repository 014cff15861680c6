// The alias file, which says which names are one person and which are two, and the draft of it that ingest writes.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { InputError, writeFileAtomic } from '@parlance/core';
import { stringify } from 'csv-stringify/sync';
import { guardText, readAllCsv, unguardText, withColumns } from '../files/csv.js';
import { fileSource, quote } from '../files/source.js';
import { similarNames } from './similar-names.js';
import { type TableRow, nameKey } from './speaker-tables.js';

type Pair = [alias: string, speaker: string];

export interface Aliases {
  /** The rows that merge two names. */
  rows: (TableRow & { alias: string; speaker: string })[];
  /** The names that the user has marked as two people. */
  apart: Pair[];
  resolve(name: string): string;
}

const ANSWERS = new Map([
  ...['', 'yes', 'y', 'true', '1'].map((word) => [word, true] as const),
  ...['no', 'n', 'false', '0'].map((word) => [word, false] as const),
]);

export async function readAliases(path: string, encoding?: string): Promise<Aliases> {
  const rows = new Map<string, Aliases['rows'][number]>();
  const apart: Pair[] = [];
  for (const { line, cells } of await readAllCsv(
    await fileSource(path, encoding),
    withColumns('alias', 'speaker'),
  )) {
    const where = `${path}:${line}`;
    const [alias, speaker] = [cells.alias!, cells.speaker!].map((cell) => nameKey(unguardText(cell)));
    if (!alias || !speaker) throw new InputError(`${where}: a row needs an alias and a speaker.`);
    const isSame = ANSWERS.get(cells.same?.toLowerCase() ?? '');
    if (isSame === undefined) {
      throw new InputError(
        `${where}: same is ${quote(cells.same!)}. Write yes for one person and no for two.`,
      );
    }
    if (!isSame) {
      apart.push([alias, speaker]);
      continue;
    }
    const earlier = rows.get(alias);
    if (earlier && earlier.speaker !== speaker) {
      throw new InputError(`${where}: ${quote(alias)} is already somebody else, at ${earlier.where}.`);
    }
    if (alias !== speaker) rows.set(alias, { alias, speaker, where, isUsed: false });
  }
  const follow = (name: string, isUse: boolean): string => {
    let resolved = name;
    for (let row, steps = 0; (row = rows.get(nameKey(resolved))); resolved = row.speaker) {
      if (++steps > rows.size)
        throw new InputError(`${row.where}: the aliases of ${quote(name)} go in a circle.`);
      row.isUsed ||= isUse;
    }
    return resolved;
  };
  const people = apart.map(([alias, speaker]): Pair => [follow(alias, false), follow(speaker, false)]);
  const merged = apart.find(
    ([alias, speaker], index) => alias !== speaker && people[index][0] === people[index][1],
  );
  if (merged) {
    throw new InputError(
      `${path} says that ${merged.map(quote).join(' and ')} are two people, but its other rows make them one.`,
    );
  }
  return { rows: [...rows.values()], apart: people, resolve: (name) => follow(name, true) };
}

/** Groups of names that may be one person, each with its commonest first. `documents` are by name. */
export function suggestedMerges(
  documents: ReadonlyMap<string, number>,
  aliases: Aliases | undefined,
): string[][] {
  const apart = new Set(aliases?.apart.flatMap(([one, other]) => [`${one}\0${other}`, `${other}\0${one}`]));
  return similarNames(documents.keys()).flatMap((names) => {
    const groups: string[][] = [];
    for (const name of names.toSorted((one, other) => documents.get(other)! - documents.get(one)!)) {
      const group = groups.find(
        (own) => !own.some((other) => apart.has(`${nameKey(name)}\0${nameKey(other)}`)),
      );
      if (group) group.push(name);
      else groups.push([name]);
    }
    return groups.filter(({ length }) => length > 1);
  });
}

/**
 * Writes the suggestions above what the user has already decided, so that the draft can take the alias file's place.
 * A file at `path` may hold their edits, so the draft then gets a number. Returns where it is.
 */
export async function writeAliasDraft(
  path: string,
  merges: readonly string[][],
  documents: ReadonlyMap<string, number>,
  aliases: Aliases | undefined,
): Promise<string> {
  const row = (alias: string, speaker: string, same: string): (string | number)[] => [
    ...[alias, speaker].map(guardText),
    same,
    ...[alias, speaker].map((name) => documents.get(name) ?? ''),
  ];
  // The mark tells a spreadsheet that the names are UTF-8.
  const text = stringify(
    [
      ['alias', 'speaker', 'same', 'alias_documents', 'speaker_documents'],
      ...merges.flatMap(([speaker, ...others]) => others.map((alias) => row(alias, speaker, 'yes'))),
      ...(aliases?.rows ?? []).map(({ alias, speaker }) => row(alias, speaker, 'yes')),
      ...(aliases?.apart ?? []).map(([alias, speaker]) => row(alias, speaker, 'no')),
    ],
    { bom: merges.flat().some((name) => /\P{ASCII}/u.test(name)) },
  );
  for (let number = 1; ; number++) {
    const numbered = number === 1 ? path : path.replace(/(\.csv)?$/i, `-${number}$1`);
    if (!existsSync(numbered)) await writeFileAtomic(numbered, text);
    else if ((await readFile(numbered, 'utf8').catch(() => undefined)) !== text) continue;
    return numbered;
  }
}
