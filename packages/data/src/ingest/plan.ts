// Decides which of the files found are read, by which reader, and what their conversations are called.
import { basename } from 'node:path';
import { InputError, type TaskOptions, groupBy, reportProgress } from '@parlance/core';
import { type Source, extensionOf, stemOf } from '../files/source.js';
import type { FoundSource } from '../files/walk.js';
import { peekAt } from '../readers/peek.js';
import type { ReadOptions } from '../readers/reader.js';
import type { NamedReader, Registry } from '../readers/registry.js';
import type { Ledger } from './report.js';

export interface PlannedFile extends Source {
  reader: NamedReader;
  /** Names the file's conversation, and documents that have no id. No other file has the same. */
  stem: string;
}

export interface Plan {
  files: PlannedFile[];
  companions: Source[];
}

const NOT_SPEECH = /^(?:readme|licen[cs]e|copying|notice|changelog)(?:[_-][\w-]*)?(?:\.(?:txt|md|rst))?$/i;

export async function planFiles(
  sources: readonly FoundSource[],
  registry: Registry,
  options: ReadOptions & TaskOptions,
  ledger: Ledger,
): Promise<Plan> {
  const skip = ({ path }: Source, reason: string): undefined => void ledger.leaveOut('files', reason, path);
  const isCompanion = ({ name }: Source): boolean =>
    registry.readers.some(({ companions }) => companions?.test(name));
  const only = registry.forced ?? (await exclusiveReader(sources, registry, options, ledger));
  const isAnyExtension = only && only.kind !== 'corpus' && !sources.some((source) => fits(source, only));

  const readerOf = async (source: FoundSource): Promise<NamedReader | undefined> => {
    const peek = peekAt(source, options);
    if (source.size === 0) return skip(source, 'empty');
    if (source.isNamed) return registry.readerFor(source, peek);
    if (NOT_SPEECH.test(basename(source.name))) return skip(source, 'a readme or a licence');
    if (only && !isAnyExtension) {
      const belongs =
        fits(source, only) && (only.kind !== 'corpus' || (await (only.recognises?.(source, peek) ?? true)));
      if (!belongs) return skip(source, `not ${only.name}`);
    }
    const reader = only ?? (await registry.recognise(source, peek));
    if (!reader) return skip(source, 'in no known format');
    const reason = await reader.passesOver?.(source, peek);
    return reason ? skip(source, reason) : reader;
  };

  const files: PlannedFile[] = [];
  const add = async (source: FoundSource): Promise<void> => {
    const reader = await readerOf(source);
    if (reader) files.push({ ...source, reader, stem: stemOf(source) });
  };
  for (const [done, source] of sources.entries()) {
    if (!isCompanion(source)) await add(source);
    await reportProgress(options, { task: 'recognising files', done, total: sources.length });
  }
  const inUse = [...new Set(files.map(({ reader }) => reader))];
  const companions: Source[] = [];
  for (const source of sources.filter(isCompanion)) {
    if (inUse.some((reader) => reader.companions?.test(source.name))) companions.push(source);
    else await add(source);
  }
  if (files.length === 0) throw new InputError(`No transcripts found.${ledger.explain()}`);

  for (const namesakes of groupBy(files, ({ stem }) => stem).values()) {
    if (namesakes.length === 1) continue;
    for (const file of namesakes) file.stem = file.name;
    ledger.note(
      'Some files differ only in their extension, and each was read as a conversation of its own. ' +
        'If they are copies of one transcript, choose one kind with --format.',
    );
  }
  return { files, companions };
}

function fits(source: Source, { extensions }: NamedReader): boolean {
  return extensions.includes(extensionOf(source));
}

/** Fisher, for one, ships with two transcriptions of each call, and with manuals in .txt files. */
async function exclusiveReader(
  sources: readonly Source[],
  registry: Registry,
  options: ReadOptions,
  ledger: Ledger,
): Promise<NamedReader | undefined> {
  const present: NamedReader[] = [];
  for (const reader of registry.readers.filter(({ isExclusive }) => isExclusive)) {
    for (const source of sources.filter((own) => fits(own, reader))) {
      if (!(await (reader.recognises?.(source, peekAt(source, options)) ?? true))) continue;
      present.push(reader);
      break;
    }
  }
  const [first, second] = present;
  if (second) ledger.note(`Read the ${first.name} files. For the others, pass --format ${second.name}.`);
  return first;
}
