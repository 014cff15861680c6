// A folder of files that MLflow keeps. Its address says how to reach it: through the server's artifact proxy,
// on a shared disk, or in a store such as S3, which only the server can read for us.
import { existsSync } from 'node:fs';
import { copyFile, readdir, stat, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeAtomic } from '../atomic.js';
import { MlflowError, type Transport, type Upload } from './transport.js';

const PROXY_PATH = '/api/2.0/mlflow-artifacts/artifacts';
const MAX_ENTRIES = 10_000;
const MAX_DEPTH = 10;

export interface StoredFile {
  /** Relative to the folder, with forward slashes. */
  path: string;
  size: number;
}

interface Entry {
  path: string;
  is_dir?: boolean;
  file_size?: number | string;
}

export class ArtifactFolder {
  readonly #proxy?: { endpoint: string; path: string };
  readonly #local?: string;

  /** `inRun` is where the same folder lies among a run's artifacts, if it does. */
  constructor(
    private readonly transport: Transport,
    readonly uri: string,
    private readonly inRun?: { runId: string; path: string },
  ) {
    const url = URL.parse(uri);
    if (!url) this.#local = uri;
    else if (url.protocol === 'file:') this.#local = fileURLToPath(url);
    else if (url.protocol === 'mlflow-artifacts:') {
      const server = new URL(transport.settings.server);
      const endpoint = `${server.protocol}//${url.host || server.host}${server.pathname.replace(/\/$/, '')}${PROXY_PATH}`;
      this.#proxy = { endpoint, path: decodeURIComponent(url.pathname) };
    } else if (/^https?:$/.test(url.protocol) && uri.includes(PROXY_PATH)) {
      const [origin, path] = uri.split(PROXY_PATH);
      this.#proxy = { endpoint: origin + PROXY_PATH, path: decodeURIComponent(path) };
    }
  }

  get isProxied(): boolean {
    return this.#proxy !== undefined || /^https?:/.test(this.uri);
  }

  /** False for a store such as S3, which needs its maker's client. */
  get isWritable(): boolean {
    return this.isProxied || this.#local !== undefined;
  }

  async upload(path: string, upload: Upload): Promise<void> {
    if (this.#local === undefined) return this.transport.upload(this.#urlOf(path), upload);
    await writeAtomic(join(this.#local, path), (temporary) =>
      typeof upload === 'string' ? copyFile(upload, temporary) : writeFile(temporary, upload.text),
    );
  }

  async download(path: string, destination: string, onBytes?: (count: number) => void): Promise<void> {
    if (this.#isOnThisDisk()) return copyFile(join(this.#local!, path), destination);
    const url = this.#proxy
      ? this.#urlOf(path)
      : `${this.transport.settings.server}/get-artifact?${new URLSearchParams(this.#runQuery(path)).toString()}`;
    await this.transport.download(url, destination, onBytes);
  }

  /** Every file under the folder. `asServer` asks what the server sees, also of a folder on this disk. */
  async list({ asServer = false } = {}): Promise<StoredFile[]> {
    const files: StoredFile[] = [];
    let entries = 0;
    const visit = async (folder: string, depth: number): Promise<void> => {
      for (const { path: given, is_dir: isFolder, file_size: size } of await this.#entries(
        folder,
        asServer,
      )) {
        // Only the last part is used, so that no answer can name a path outside the folder.
        const name = posix.basename(given);
        if (/^\.{0,2}$|\\/.test(name) || ++entries > MAX_ENTRIES || depth > MAX_DEPTH) {
          throw new MlflowError(`${this.uri} has too many files, or a name that no file may have.`, {
            status: 200,
          });
        }
        const path = posix.join(folder, name);
        if (isFolder) await visit(path, depth + 1);
        else files.push({ path, size: Number(size ?? 0) });
      }
    };
    await visit('', 0);
    return files;
  }

  async #entries(folder: string, asServer: boolean): Promise<Entry[]> {
    if (this.#proxy) {
      const path = posix.join('.', this.#proxy.path, folder);
      return (await this.transport.get<{ files?: Entry[] }>(this.#proxy.endpoint, { path })).files ?? [];
    }
    if (asServer || !this.#isOnThisDisk())
      return this.transport.search<Entry>('get', 'artifacts/list', this.#runQuery(folder), 'files');
    const entries = (await readdir(join(this.#local!, folder))).map(async (path) => {
      const found = await stat(join(this.#local!, folder, path));
      return { path, is_dir: found.isDirectory(), file_size: found.size };
    });
    return Promise.all(entries);
  }

  #isOnThisDisk(): boolean {
    return this.#local !== undefined && existsSync(this.#local);
  }

  #urlOf(path: string): string {
    const parts = posix.join(this.#proxy?.path ?? '', path).split('/');
    return [this.#proxy?.endpoint ?? this.uri, ...parts.filter(Boolean).map(encodeURIComponent)].join('/');
  }

  #runQuery(path: string): Record<string, string> {
    if (!this.inRun) {
      throw new MlflowError(
        `Parlance cannot read ${this.uri}. Fetch it with \`mlflow artifacts download\`, and name that folder.`,
        { status: 200 },
      );
    }
    return { run_id: this.inRun.runId, path: posix.join(this.inRun.path, path) };
  }
}
