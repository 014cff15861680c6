// Makes a gallery, and adds people to it or removes them. Every change writes the file anew, so nothing lingers.
import { chmod, realpath, stat } from 'node:fs/promises';
import { InputError, type TaskOptions, range, refuseOverwrite, waitForLock } from '@parlance/core';
import type { Corpus, Split } from '@parlance/data';
import type { Model } from '@parlance/models';
import { sketchOf } from '../evidence/sketch.js';
import { isTelling, nameOf, requireCalibration, voiceOf } from '../evidence/voice.js';
import type { GalleryFile, GalleryHeader, GalleryRow } from './gallery-file.js';
import { modelId, refuseOtherModel } from './model-id.js';

/** A gallery identifies people, so a new one is not left for every user of the machine to read. */
const OWNER_ONLY = 0o600;

/** Options of `enrol` and `removePeople`. */
export interface GalleryChangeOptions extends TaskOptions {
  /** Replaces a file at `out` that is not the gallery being changed. */
  force?: boolean;
}

/** Options of `enrol`. */
export interface EnrolOptions extends GalleryChangeOptions {
  /** A gallery whose people are kept. It may be `out` itself. */
  from?: string;
  /** Enrols only this split. */
  split?: Split;
}

/** What a change did to a gallery. */
export interface GalleryChange {
  /** In the gallery now. */
  people: number;
  recordings: number;
  /** Recordings. */
  added: number;
  removed: number;
  /** Documents that were not enrolled, by cause. */
  leftOut: { unnamed: number; tooShortOrStrange: number; repeated: number };
}

/**
 * Enrols each named speaker of a corpus, with all their documents.
 *
 * @example
 * await enrol(model, await openCorpus('staff.arrow'), 'gallery.arrow');
 */
export async function enrol(
  model: Model,
  corpus: Corpus,
  out: string,
  options: EnrolOptions = {},
): Promise<GalleryChange> {
  requireCalibration(model);
  const { from, split } = options;
  const chosen = split ? corpus.rowsIn(split) : range(corpus.entries.length);
  const named = chosen.filter((row) => nameOf(corpus.entries[row]) !== undefined);
  if (named.length === 0) {
    throw new InputError(
      `${split ? `The ${split} split of ${corpus.name}` : corpus.name} has no named speaker to enrol. ` +
        'Name its voices with "parlance link" or "parlance ingest --speaker-map".',
    );
  }
  const { scorer, dimension } = model;
  const header = {
    model: { name: model.stored.name, id: modelId(model) },
    dimension,
    sketchDimension: sketchOf(model, scorer.prepare(new Float32Array(dimension))).length,
  };

  return changeGallery(
    from,
    out,
    options,
    async function* (old, change) {
      const owners = new Map<string, GalleryRow['speaker']>();
      if (old) refuseOtherModel(from!, old.header, model);
      for await (const row of old?.rows() ?? []) {
        owners.set(row.textHash, row.speaker);
        yield row;
      }
      change.leftOut.unnamed = chosen.length - named.length;
      for await (const { ids, vectors, conditions } of model.embedCorpus(corpus, named, options)) {
        for (const [index, id] of ids.entries()) {
          const { speaker = '', conversation, textHash } = corpus.entries[corpus.rowOf(id)!];
          const voice = voiceOf(model, vectors[index], conditions[index]);
          const owner = owners.get(textHash);
          if (!isTelling(model, voice)) change.leftOut.tooShortOrStrange++;
          else if (owner === speaker) change.leftOut.repeated++;
          else if (owner !== undefined) {
            throw new InputError(
              `${corpus.name} gives the text of ${JSON.stringify(id)} to ${JSON.stringify(speaker)}, but it is enrolled for ` +
                `${JSON.stringify(owner)}. Remove one of them.`,
            );
          } else {
            owners.set(textHash, speaker);
            change.added++;
            yield {
              speaker,
              id,
              conversation,
              textHash,
              condition: voice.condition,
              vector: vectors[index],
              sketch: sketchOf(model, voice.prepared),
            };
          }
        }
      }
      if (owners.size > 0) return;
      throw new InputError(
        `Every document of ${corpus.name} is too short, or too unlike the model's texts, to enrol. Give more speech, or run "parlance adapt".`,
      );
    },
    header,
  );
}

/** Removes people with all their recordings. It needs no model. `out` is by default the gallery itself. */
export async function removePeople(
  gallery: string,
  speakers: readonly string[],
  options: GalleryChangeOptions & { out?: string } = {},
): Promise<GalleryChange> {
  const leaving = new Set(speakers.map((speaker) => speaker.normalize('NFC')));
  return changeGallery(gallery, options.out ?? gallery, options, async function* (old, change) {
    const missing = new Set(leaving);
    for await (const row of old!.rows()) {
      options.signal?.throwIfAborted();
      const speaker = row.speaker.normalize('NFC');
      missing.delete(speaker);
      if (leaving.has(speaker)) change.removed++;
      else yield row;
    }
    if (missing.size === 0) return;
    const names = [...missing].map((name) => JSON.stringify(name)).join(' or ');
    throw new InputError(`${gallery} has nobody called ${names}, so it was not changed.`);
  });
}

async function changeGallery(
  from: string | undefined,
  out: string,
  options: GalleryChangeOptions,
  rowsOf: (old: GalleryFile | undefined, change: GalleryChange) => AsyncIterable<GalleryRow>,
  header?: GalleryHeader,
): Promise<GalleryChange> {
  const { openGalleryFile, writeGallery } = await import('./gallery-file.js');
  // Through a link, the file itself is changed: otherwise a removed person would stay in it.
  const source = from === undefined ? undefined : await realpath(from);
  const isInPlace = source === (await realpath(out).catch(() => out));
  const target = isInPlace ? source : out;
  refuseOverwrite(target, isInPlace || options.force);
  // Two changes at once would each start from the old file, and one would be lost.
  const lock = await waitForLock(`${target}.lock`, options);
  let old: GalleryFile | undefined;
  try {
    if (from !== undefined) old = await openGalleryFile(from);
    const leftOut = { unnamed: 0, tooShortOrStrange: 0, repeated: 0 };
    const change = { people: 0, recordings: 0, added: 0, removed: 0, leftOut };
    const people = new Set<string>();
    async function* counted(): AsyncGenerator<GalleryRow> {
      for await (const row of rowsOf(old, change)) {
        people.add(row.speaker);
        change.recordings++;
        yield row;
      }
    }
    const mode = isInPlace ? (await stat(target)).mode : OWNER_ONLY;
    await writeGallery(target, header ?? old!.header, counted());
    await chmod(target, mode);
    return { ...change, people: people.size };
  } finally {
    await old?.close();
    await lock.release();
  }
}
