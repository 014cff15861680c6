// The model folder: model.json, weights.safetensors, the parts' text files, README.md, members/1, members/2, … and lines.
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  InputError,
  PARLANCE_VERSION,
  checkFormatVersion,
  checkSettings,
  codeOf,
  messageOf,
  refuseOverwrite,
  writeAtomic,
} from '@parlance/core';
import { Checksum } from '@parlance/core/internal';
import type { Weights } from '@parlance/engine';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { z } from 'zod';
import { CARD_FILE, MODEL_FILE, WEIGHTS_FILE, partFilesSchema } from '../file-names.js';
import type { StoredPart } from '../parts.js';
import { encodeSafetensors, readSafetensors } from '../safetensors.js';
import { modelCard } from './card.js';
import { type StoredModel, descriptionSchema, linesSchema } from './description.js';

const FORMAT = 'parlance-model';
const FORMAT_VERSION = 4;
const LINES_FOLDER = 'lines';
const MAX_TEXT_FILE_BYTES = 256 << 20;
export const MAX_MEMBERS = 32;
export const MAX_MEMBER_DEPTH = 3;

const partSchema = z.object({
  kind: z.string(),
  settings: z.record(z.string(), z.unknown()),
  files: partFilesSchema,
});
const manifestSchema = descriptionSchema
  .extend({
    encoder: partSchema.optional(),
    members: z.int().min(1).max(MAX_MEMBERS).optional(),
    scorer: partSchema,
    lines: linesSchema.optional(),
    phrases: partSchema.optional(),
  })
  .refine(({ encoder, members }) => !encoder !== !members, 'a model has either an encoder or members');

export function isModelFolder(path: string): boolean {
  return existsSync(join(path, MODEL_FILE));
}

/** Call it before long work. Not even `force` replaces a folder that holds something other than a model. */
export function refuseModelOverwrite(folder: string, force: boolean | undefined): void {
  if (!existsSync(folder)) return refuseOverwrite(folder, force);
  const isFolder = statSync(folder).isDirectory();
  if (isFolder && readdirSync(folder).length === 0) return refuseOverwrite(folder, true);
  if (!isModelFolder(folder)) {
    throw new InputError(
      `${folder} exists and is not a model folder, so it is never replaced. Choose another path.`,
    );
  }
  refuseOverwrite(folder, force);
}

/** `above` counts the fusions that the model is to be inside. */
export function checkMembers({ name, members = [] }: StoredModel, above: number): void {
  if (above > MAX_MEMBER_DEPTH) {
    throw new InputError(
      `Members may be nested at most ${MAX_MEMBER_DEPTH} deep, and ${name} would lie deeper. Build on a model with fewer levels.`,
    );
  }
  if (members.length > MAX_MEMBERS)
    throw new InputError(
      `A model may have at most ${MAX_MEMBERS} members, and ${name} would have ${members.length}.`,
    );
  for (const member of members) checkMembers(member, above + 1);
}

/** Writes a model folder, atomically. It replaces an existing one only with `force`. */
export async function saveModel(
  stored: StoredModel,
  folder: string,
  options: { force?: boolean } = {},
): Promise<void> {
  refuseModelOverwrite(folder, options.force);
  checkMembers(stored, 0);
  await writeAtomic(folder, (temporary) => writeFolder(stored, temporary));
}

async function writeFolder(stored: StoredModel, folder: string): Promise<void> {
  const { encoder, scorer, members, lines, phrases, ...description } = stored;
  const entryOf = ({ kind, settings, files }: StoredPart): unknown => ({
    kind,
    settings,
    files: Object.keys(files),
  });
  const { name, training, ...rest } = description;
  const manifest = {
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
    parlanceVersion: PARLANCE_VERSION,
    name,
    ...{ encoder: encoder && entryOf(encoder), members: members?.length, scorer: entryOf(scorer) },
    phrases: phrases && entryOf(phrases),
    ...rest,
    lines: lines && { weighing: lines.weighing, breaks: lines.breaks },
    // Last, because its lists of speakers are long.
    training,
  };
  // What could not be read back is not written.
  checkSettings(manifestSchema, manifest, 'The model');
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, MODEL_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
  await writeFile(join(folder, CARD_FILE), modelCard(stored));
  const weights = {
    ...withPrefix('encoder.', encoder?.weights),
    ...withPrefix('scorer.', scorer.weights),
    ...withPrefix('phrases.', phrases?.weights),
  };
  const texts = Object.entries({ ...encoder?.files, ...scorer.files });
  // The weights also vouch for the text files, such as the vocabulary that names their rows.
  const checksums = Object.fromEntries(texts.map(([file, text]) => [checksumKey(file), checksumOf(text)]));
  await writeFile(join(folder, WEIGHTS_FILE), encodeSafetensors(weights, checksums));
  for (const [file, text] of texts) await writeFile(join(folder, file), text);
  for (const [index, member] of (members ?? []).entries())
    await writeFolder(member, memberFolder(folder, index));
  if (lines) await writeFolder(lines.model, join(folder, LINES_FOLDER));
}

export async function readModelFolder(folder: string, depth = 0): Promise<StoredModel> {
  const path = join(folder, MODEL_FILE);
  const { encoder, scorer, members, lines, phrases, ...description } = await readManifest(path);
  if ((members && depth >= MAX_MEMBER_DEPTH) || (lines && depth > MAX_MEMBER_DEPTH)) {
    throw new InputError(`${path}: members may be nested at most ${MAX_MEMBER_DEPTH} deep.`);
  }
  const { weights, metadata } = await readSafetensors(join(folder, WEIGHTS_FILE));
  const readChecked = async (file: string): Promise<string> => {
    const text = await readText(join(folder, file));
    const expected = metadata[checksumKey(file)];
    if (expected === undefined || expected === checksumOf(text)) return text;
    throw new InputError(
      `${join(folder, file)} is damaged or belongs to another model: it does not match its checksum. Copy the whole model folder again.`,
    );
  };
  const readPart = async (prefix: string, entry: z.output<typeof partSchema>): Promise<StoredPart> => {
    const files = entry.files.map(async (file) => [file, await readChecked(file)] as const);
    return {
      ...entry,
      weights: withoutPrefix(prefix, weights),
      files: Object.fromEntries(await Promise.all(files)),
    };
  };
  const stored: StoredModel = { ...description, scorer: await readPart('scorer.', scorer) };
  if (encoder) stored.encoder = await readPart('encoder.', encoder);
  if (phrases) stored.phrases = await readPart('phrases.', phrases);
  // As the deepest level, it can have neither members nor lines.
  if (lines)
    stored.lines = {
      ...lines,
      model: await readModelFolder(join(folder, LINES_FOLDER), MAX_MEMBER_DEPTH + 1),
    };
  for (let index = 0; index < (members ?? 0); index++) {
    (stored.members ??= []).push(await readModelFolder(memberFolder(folder, index), depth + 1));
  }
  return stored;
}

async function readManifest(path: string): Promise<z.output<typeof manifestSchema>> {
  const text = await readText(path);
  let manifest: { format?: unknown; formatVersion?: unknown } | null;
  try {
    manifest = JSON.parse(text) as typeof manifest;
  } catch (error) {
    throw new InputError(`${path} is not valid JSON (${messageOf(error)}). Copy the model again.`, {
      cause: error,
    });
  }
  if (manifest?.format !== FORMAT) throw new InputError(`${path} does not describe a Parlance model.`);
  checkFormatVersion(path, manifest.formatVersion, FORMAT_VERSION);
  return checkSettings(manifestSchema, manifest, path);
}

async function readText(path: string): Promise<string> {
  const found = await stat(path).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
  });
  if (!found?.isFile()) throw new InputError(`${path} is missing. Copy the whole model folder.`);
  if (found.size > MAX_TEXT_FILE_BYTES)
    throw new InputError(`${path}: a model's text file may hold at most 256 MB.`);
  // TextDecoder drops the byte-order mark that an editor may have added.
  return new TextDecoder().decode(await readFile(path));
}

function checksumKey(file: string): string {
  return `parlance.checksum.${file}`;
}

/** Git and editors change line ends and byte-order marks, and that is no damage. */
function checksumOf(text: string): string {
  return new Checksum().add(text.replace(/^\uFEFF|\r(?=\n)/g, '')).toString();
}

function memberFolder(folder: string, index: number): string {
  return join(folder, 'members', String(index + 1));
}

function withPrefix(prefix: string, weights: Weights = {}): Weights {
  return Object.fromEntries(Object.entries(weights).map(([name, tensor]) => [prefix + name, tensor]));
}

function withoutPrefix(prefix: string, weights: Weights): Weights {
  const own = Object.entries(weights).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(own.map(([name, tensor]) => [name.slice(prefix.length), tensor]));
}
