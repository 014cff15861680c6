// Fetches `hf:owner/name[@revision]` into Hugging Face's standard cache: blobs/<hash> holds each file,
// snapshots/<commit>/ links to them by name, and refs/<revision> names the commit.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, open, readFile, rename, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import {
  EnvironmentError,
  InputError,
  type TaskOptions,
  codeOf,
  writeAtomic,
  writeFileAtomic,
} from '@parlance/core';
import type { Response } from 'undici';
import type { HubClient } from './client.js';
import { hubSettings } from './settings.js';

const PART = String.raw`\w[\w.-]{0,95}`;
const SOURCE = new RegExp(String.raw`^hf:((?:${PART}/)?${PART})(?:@(${PART}(?:/${PART}){0,8}))?$`);
const COMMIT = /^[0-9a-f]{40}$/;
// Only data is fetched: never code, and never pickled weights.
const PARLANCE_FILES = new RegExp(String.raw`^(members/\d+/)*${PART}\.(json|txt|safetensors)$`);
const PUBLISHED_FILES =
  /^(model\.safetensors|(config|tokenizer|tokenizer_config|modules|sentence_bert_config|\d+_Pooling\/config)\.json)$/;

export function isHubSource(source: string): boolean {
  return source.startsWith('hf:');
}

/** The local folder of a hub model: a Parlance model if the repository has a model.json, or a published encoder. */
export async function fetchHubFolder(source: string, options: TaskOptions = {}): Promise<string> {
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
      listing = await client.list(revision);
    } catch (error) {
      if (!cached || !(error instanceof EnvironmentError)) throw error;
      options.onWarning?.(`The hub cannot be reached, so the cached copy of ${repository} is used.`);
      return cached;
    }
    const { commit, files } = listing;
    const wanted = files.includes('model.json') ? PARLANCE_FILES : PUBLISHED_FILES;
    const snapshot = join(root, 'snapshots', commit);
    for (const file of files.filter((name) => wanted.test(name)).sort(weightsLast)) {
      if (existsSync(join(snapshot, file))) continue;
      const { response, etag = '' } = await client.open(commit, file);
      const blob = join(root, 'blobs', /^[\w-]{1,128}$/.test(etag) ? etag : randomUUID());
      if (existsSync(blob)) await response.body?.cancel();
      else await writeAtomic(blob, (path) => save(response, etag, path, { ...options, file, client }));
      await link(blob, join(snapshot, file));
    }
    await mkdir(snapshot, { recursive: true });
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

async function save(
  response: Response,
  etag: string,
  path: string,
  { file, client, onProgress }: TaskOptions & { file: string; client: HubClient },
): Promise<void> {
  const total = Number(response.headers.get('content-length')) || undefined;
  const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
  const hash = createHash('sha256');
  const output = await open(path, 'w');
  try {
    for (let done = 0; ;) {
      const chunk = (await reader?.read().catch((error: unknown) => client.fail(error)))?.value;
      if (!chunk) break;
      hash.update(chunk);
      await output.appendFile(chunk);
      onProgress?.({ task: `downloading ${file}`, done: (done += chunk.length), total });
    }
  } finally {
    await output.close();
  }
  // A large file is named by its SHA-256.
  if (/^[0-9a-f]{64}$/.test(etag) && hash.digest('hex') !== etag)
    client.fail(new Error(`${file} arrived damaged`));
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
