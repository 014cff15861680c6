// Fetches `hf:owner/name[@revision]` into Hugging Face's standard cache: blobs/<hash> holds each file,
// snapshots/<commit>/ links to them by name, and refs/<revision> names the commit.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rename, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { EnvironmentError, InputError, type TaskOptions, codeOf, writeFileAtomic } from '@parlance/core';
import type { HubClient } from './client.js';
import { hubSettings } from './settings.js';

const PART = String.raw`\w[\w.-]{0,95}`;
const SOURCE = new RegExp(String.raw`^hf:((?:${PART}/)?${PART})(?:@(${PART}(?:/${PART}){0,8}))?$`);
const COMMIT = /^[0-9a-f]{40}$/;
// Only data is fetched: never code.
const PARLANCE_FILES = new RegExp(String.raw`^(members/\d+/)*(lines/)?${PART}\.(json|txt|safetensors)$`);
const PUBLISHED_SETTINGS =
  /^(config|config_sentence_transformers|tokenizer|tokenizer_config|modules|sentence_bert_config|\d+_Pooling\/config)\.json$/;
/** The first of these that a repository has. */
const PUBLISHED_WEIGHTS = ['model.safetensors', 'pytorch_model.bin'];

export interface HubOptions extends TaskOptions {
  /** Sees a published encoder's folder once it has all but the weights. If it throws, they are not fetched. */
  beforeWeights?: (folder: string) => Promise<unknown>;
}

export function isHubSource(source: string): boolean {
  return source.startsWith('hf:');
}

/** The local folder of a hub model: a Parlance model if the repository has a model.json, or a published encoder. */
export async function fetchHubFolder(source: string, options: HubOptions = {}): Promise<string> {
  const match = SOURCE.exec(source);
  if (!match)
    throw new InputError(`"${source}" is not a hub name. Write hf:owner/name or hf:owner/name@revision.`);
  const [, repository, revision = 'main'] = match;
  const settings = hubSettings();
  const root = join(settings.cache, `models--${repository.replace('/', '--')}`);
  const cached = await cachedSnapshot(root, revision);
  if (settings.offline) {
    if (cached) return cached;
    throw new EnvironmentError(
      `${source} is not in ${settings.cache}, and offline mode is on. Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to download it.`,
    );
  }

  const client = new (await import('./client.js')).HubClient(repository, settings, options);
  try {
    let listing: Awaited<ReturnType<HubClient['list']>>;
    try {
      // With a copy at hand, nobody should wait for a hub that is down.
      listing = await client.list(revision, cached ? 0 : undefined);
    } catch (error) {
      if (!cached || !(error instanceof EnvironmentError)) throw error;
      options.onWarning?.(`The hub cannot be reached, so the cached copy of ${repository} is used.`);
      return cached;
    }
    const { commit, files } = listing;
    const snapshot = join(root, 'snapshots', commit);
    const fetchAll = async (names: string[]): Promise<void> => {
      for (const file of names.filter((name) => !existsSync(join(snapshot, name)))) {
        await link(await client.download(commit, file, join(root, 'blobs')), join(snapshot, file));
      }
    };
    await mkdir(snapshot, { recursive: true });
    if (files.includes('model.json')) {
      await fetchAll(files.filter((name) => PARLANCE_FILES.test(name)).sort(weightsLast));
    } else {
      await fetchAll(files.filter((name) => PUBLISHED_SETTINGS.test(name)));
      if (files.includes('config.json')) {
        await options.beforeWeights?.(snapshot);
        await fetchAll(PUBLISHED_WEIGHTS.filter((name) => files.includes(name)).slice(0, 1));
      }
    }
    if (!COMMIT.test(revision) && cached !== snapshot)
      await writeFileAtomic(join(root, 'refs', revision), commit);
    return snapshot;
  } finally {
    await client.close();
  }
}

/** A snapshot that has its weights is then whole, even after an interrupted download. */
function weightsLast(a: string, b: string): number {
  return Number(a.endsWith('.safetensors')) - Number(b.endsWith('.safetensors'));
}

async function cachedSnapshot(root: string, revision: string): Promise<string | undefined> {
  const ref = join(root, 'refs', revision);
  const commit = existsSync(ref) ? (await readFile(ref, 'utf8')).trim() : revision;
  const snapshot = join(root, 'snapshots', commit);
  return COMMIT.test(commit) && existsSync(snapshot) ? snapshot : undefined;
}

async function link(blob: string, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomUUID()}`;
  await symlink(relative(dirname(path), blob), draft).catch((error: unknown) => {
    // Windows allows links only in developer mode.
    if (codeOf(error) !== 'EPERM') throw error;
    return copyFile(blob, draft);
  });
  await rename(draft, path);
}
