// Fetches a model from MLflow into the cache: models/<key> holds its files, and refs/<key> says which of those a
// URI last stood for.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeAtomic, writeFileAtomic } from '../atomic.js';
import { cacheFolder } from '../cache.js';
import { InputError } from '../errors.js';
import { waitForLock } from '../lock.js';
import { sum } from '../maths.js';
import type { TaskOptions } from '../task.js';
import { temporaryBeside } from '../temporary.js';
import type { ArtifactFolder, StoredFile } from './artifacts.js';
import { locateModel } from './locate.js';
import { type MlflowSettings, mlflowSettings } from './settings.js';
import { MlflowError, Transport } from './transport.js';

export interface ModelFormat<Model> {
  /** The file that every such model has, and that changes whenever the model does. */
  manifest: string;
  /** Throws an InputError if the folder is damaged. */
  read: (folder: string) => Promise<Model>;
}

/** The server is asked each time, because an alias moves. Files are downloaded once. */
export async function readMlflowModel<Model>(
  uri: string,
  format: ModelFormat<Model>,
  options: TaskOptions = {},
): Promise<Model> {
  const settings = settingsFor(uri);
  const cache = join(cacheFolder(), 'mlflow');
  const ref = join(
    cache,
    'refs',
    keyOf([settings.server, settings.registry?.server, settings.workspace, uri]),
  );
  const knownKey = existsSync(ref) ? await readFile(ref, 'utf8') : '';
  const known = knownKey && existsSync(join(cache, 'models', knownKey)) ? knownKey : undefined;

  let found: Remote;
  try {
    // With a copy at hand, nobody should wait long for a server that is down.
    const maxRetries = Math.min(settings.maxRetries, known ? 1 : Infinity);
    found = await describe(uri, format.manifest, new Transport({ ...settings, maxRetries }, options), ref);
  } catch (error) {
    const isDown = error instanceof MlflowError && (error.answer.status ?? 500) >= 500;
    if (!known || !isDown) throw error;
    options.onWarning?.(`${error.message} The copy of ${uri} that was last used here is used again.`);
    return format.read(join(cache, 'models', known));
  }
  const folder = join(cache, 'models', found.key);
  const model = await readOrDownload(folder, found, format, options);
  if (known !== found.key) await writeFileAtomic(ref, found.key);
  return model;
}

interface Remote {
  files: ArtifactFolder;
  listing: StoredFile[];
  /** Changes when the files do. A run's artifacts can be written again. */
  key: string;
}

function settingsFor(uri: string): MlflowSettings {
  const { MLFLOW_TRACKING_URI, MLFLOW_REGISTRY_URI } = process.env;
  const settings = mlflowSettings({
    ...process.env,
    MLFLOW_TRACKING_URI: MLFLOW_TRACKING_URI || MLFLOW_REGISTRY_URI,
  });
  if (settings) return settings;
  throw new InputError(`${uri} is a model in MLflow. Set MLFLOW_TRACKING_URI to the address of its server.`);
}

async function describe(uri: string, manifest: string, transport: Transport, near: string): Promise<Remote> {
  const { files } = await locateModel(uri, transport);
  const listing = (await files.list()).sort((one, other) => (one.path < other.path ? -1 : 1));
  if (listing.length === 0) {
    throw new InputError(`${uri} has no files. A run sends its model only with --log-model or --register.`);
  }
  if (!listing.some(({ path }) => path === manifest)) {
    throw new InputError(`${uri} is not a Parlance model: it has no ${manifest}.`);
  }
  const copy = temporaryBeside(near);
  await mkdir(dirname(copy), { recursive: true });
  try {
    await files.download(manifest, copy);
    return { files, listing, key: keyOf([files.uri, listing, await readFile(copy, 'utf8')]) };
  } finally {
    await rm(copy, { force: true });
  }
}

async function readOrDownload<Model>(
  folder: string,
  { files, listing }: Remote,
  { read }: ModelFormat<Model>,
  options: TaskOptions,
): Promise<Model> {
  // Many processes of one sweep may want the same model at once.
  const lock = await waitForLock(`${folder}.lock`, options);
  try {
    try {
      if (existsSync(folder)) return await read(folder);
    } catch (error) {
      // A damaged copy is replaced.
      if (!(error instanceof InputError)) throw error;
    }
    await writeAtomic(folder, async (temporary) => {
      const total = sum(listing.map(({ size }) => size));
      let before = 0;
      for (const { path, size } of listing) {
        await mkdir(dirname(join(temporary, path)), { recursive: true });
        await files.download(path, join(temporary, path), (count) =>
          options.onProgress?.({ task: 'downloading the model', done: before + count, total }),
        );
        before += size;
      }
    });
    return await read(folder);
  } finally {
    await lock.release();
  }
}

function keyOf(parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
