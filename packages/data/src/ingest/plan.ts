// Decides which of the files found are read, in which format, and what their conversations are called.
import { basename } from 'node:path';
import { InputError, type TaskOptions, groupBy, reportProgress } from '@parlance/core';
import { type Source, extensionOf, stemOf } from '../files/source.js';
import type { FoundSource } from '../files/walk.js';
import { isParlanceFile } from '../readers/columnar.js';
import {
  FORMATS,
  type Format,
  READERS,
  headOnce,
  lacksText,
  recognise,
  unknownFormat,
} from '../readers/formats.js';
import type { ReadOptions, Reader } from '../readers/reader.js';
import type { Ledger } from './report.js';

export interface PlannedFile extends Source {
  format: Format;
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
  forced: Format | undefined,
  options: ReadOptions & TaskOptions,
  ledger: Ledger,
): Promise<Plan> {
  const skip = ({ path }: Source, reason: string): undefined => void ledger.leaveOut('files', reason, path);
  const readers: Reader[] = FORMATS.map((format) => READERS[format]);
  const isCompanion = ({ name }: Source): boolean => readers.some((reader) => reader.companions?.test(name));
  const fits = (source: Source, format: Format): boolean =>
    READERS[format].extensions.includes(extensionOf(source));
  const isFisher = ({ name }: Source): boolean => /(?:^|\/)fe_03_\d{5}\./i.test(name);

  // Fisher ships with two transcriptions of each call, and with manuals in .txt files.
  const fisher = sources.filter(isFisher);
  const encodings = (['fisher-ldc', 'fisher-bbn'] as const).filter((format) =>
    fisher.some((one) => fits(one, format)),
  );
  const format = forced ?? encodings[0];
  if (!forced && encodings.length > 1)
    ledger.note("Read Fisher's LDC transcription. For BBN's, pass --format fisher-bbn.");
  const isAnyExtension =
    format && READERS[format].kind !== 'corpus' && !sources.some((source) => fits(source, format));

  const formatOf = async (source: FoundSource): Promise<Format | undefined> => {
    const head = headOnce(source);
    if (source.size === 0) return skip(source, 'empty');
    if (source.isNamed) {
      const found = forced ?? (await recognise(source, head, options));
      if (!found) throw unknownFormat(source);
      return found;
    }
    if (NOT_SPEECH.test(basename(source.name))) return skip(source, 'a readme or a licence');
    if (format) {
      const reader: Reader = READERS[format];
      const belongs =
        fits(source, format) && (reader.kind !== 'corpus' || (await reader.recognises(source, head)));
      if (!belongs && !isAnyExtension) return skip(source, `not ${format}`);
    }
    const found = format ?? (await recognise(source, head, options));
    if (!found) return skip(source, 'in no known format');
    // It is usually the result of an earlier ingest of this very folder.
    if (!forced && found === 'arrow' && (await isParlanceFile(source))) {
      return skip(source, 'written by Parlance (name it to have it read)');
    }
    return (await lacksText(found, head, options))
      ? skip(source, 'a table with no text column (see --column)')
      : found;
  };

  const files: PlannedFile[] = [];
  const add = async (source: FoundSource): Promise<void> => {
    const found = await formatOf(source);
    if (found) files.push({ ...source, format: found, stem: stemOf(source) });
  };
  for (const [done, source] of sources.entries()) {
    if (!isCompanion(source)) await add(source);
    await reportProgress(options, { task: 'recognising files', done, total: sources.length });
  }
  const inUse = [...new Set(files.map((file): Reader => READERS[file.format]))];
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
