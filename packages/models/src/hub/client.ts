// The two requests that a download from the Hugging Face Hub needs: a repository's listing, and one file.
import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import {
  EnvironmentError,
  InputError,
  type TaskOptions,
  checkSettings,
  codeOf,
  messageOf,
  writeAtomic,
} from '@parlance/core';
import { EnvHttpProxyAgent, type Response, fetch } from 'undici';
import { z } from 'zod';
import {
  MAX_RETRIES,
  MAX_WAIT_SECONDS,
  TRANSIENT_STATUSES,
  TransientFailure,
  askedWaitSeconds,
  backoffSeconds,
} from './retry.js';
import type { HubSettings } from './settings.js';

const MAX_REDIRECTS = 5;
/** A connection that was made and then lost. Any other failure of the first request means a wrong set-up. */
const DROPPED_CODES = ['ECONNRESET', 'UND_ERR_SOCKET'];

const listingSchema = z.object({
  sha: z.string().regex(/^[0-9a-f]{40}$/),
  siblings: z.array(z.object({ rfilename: z.string() })),
});

export class HubClient {
  /** Follows HTTP_PROXY, HTTPS_PROXY and NO_PROXY, which Node's own fetch ignores. */
  readonly #dispatcher = new EnvHttpProxyAgent();
  #hasAnswered = false;

  constructor(
    private readonly repository: string,
    private readonly settings: HubSettings,
    private readonly options: TaskOptions,
  ) {}

  async list(revision: string, maxRetries = MAX_RETRIES): Promise<{ commit: string; files: string[] }> {
    const path = `api/models/${this.repository}/revision/${encodeURIComponent(revision)}`;
    const listing = await this.#retrying(
      async () => (await this.#get(path)).response.json().catch((error: unknown) => this.#lost(error)),
      { maxRetries },
    );
    const { sha, siblings } = checkSettings(
      listingSchema,
      listing,
      `The hub's listing of ${this.repository}`,
    );
    return { commit: sha, files: siblings.map(({ rfilename }) => rfilename) };
  }

  /** Puts a file in the folder `blobs` under its hash, unless it is there already, and returns its path. */
  async download(commit: string, file: string, blobs: string): Promise<string> {
    const path = `${this.repository}/resolve/${commit}/${file.split('/').map(encodeURIComponent).join('/')}`;
    const { response, etag = '' } = await this.#retrying(() => this.#get(path));
    const blob = join(blobs, /^[\w-]{1,128}$/.test(etag) ? etag : randomUUID());
    if (existsSync(blob)) {
      await response.body?.cancel();
      return blob;
    }
    await writeAtomic(blob, async (temporary) => {
      await this.#save(path, response, temporary, `downloading ${file}`);
      // A large file is named by its SHA-256.
      if (/^[0-9a-f]{64}$/.test(etag) && (await sha256Of(temporary)) !== etag)
        this.#fail(new Error(`${file} arrived damaged`));
    });
    return blob;
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  /** Writes the body of `first`. If it breaks off, asks for the rest. */
  async #save(path: string, first: Response, destination: string, task: string): Promise<void> {
    const total = Number(first.headers.get('content-length')) || undefined;
    const output = await open(destination, 'a');
    let unread: Response | undefined = first;
    let done = 0;
    const attempt = async (): Promise<void> => {
      const response = unread ?? (await this.#get(path, { range: `bytes=${done}-` })).response;
      unread = undefined;
      // A server may ignore the range and send everything.
      if (response.status !== 206) await output.truncate((done = 0));
      const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
      for (;;) {
        const chunk = (await reader?.read().catch((error: unknown) => this.#lost(error)))?.value;
        if (!chunk) return;
        await output.appendFile(chunk);
        done += chunk.length;
        this.options.onProgress?.({ task, done, total });
      }
    };
    await this.#retrying(attempt, { progress: () => done }).finally(() => output.close());
  }

  /** An attempt whose `progress` passes that of all before it starts the count of retries again. */
  async #retrying<T>(
    attempt: () => Promise<T>,
    { maxRetries = MAX_RETRIES, progress = (): number => 0 } = {},
  ): Promise<T> {
    for (let retries = 0, furthest = 0; ; retries++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof TransientFailure)) throw error;
        if (progress() > furthest) [retries, furthest] = [0, progress()];
        const seconds = error.waitSeconds ?? backoffSeconds(retries);
        if (retries >= maxRetries || seconds > MAX_WAIT_SECONDS) this.#fail(error);
        this.options.onMessage?.(
          `Downloading ${this.repository}: ${error.message}. Trying again in ${Math.ceil(seconds)} s.`,
        );
        await setTimeout(seconds * 1000, undefined, { signal: this.options.signal });
      }
    }
  }

  /** Follows redirects itself, because the hub names a file's hash in the redirect and not in the final answer. */
  async #get(path: string, headers = {}): Promise<{ response: Response; etag?: string }> {
    const { endpoint, token } = this.settings;
    if (!URL.canParse(endpoint)) throw new InputError(`HF_ENDPOINT must be a URL, not "${endpoint}".`);
    let url = new URL(`${endpoint}/${path}`);
    const { origin } = url;
    let linkedEtag: string | null = null;
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const response = await fetch(url, {
        headers: {
          ...headers,
          'accept-encoding': 'identity',
          ...(token && url.origin === origin && { authorization: `Bearer ${token}` }),
        },
        redirect: 'manual',
        dispatcher: this.#dispatcher,
        signal: this.options.signal,
      }).catch((error: unknown) => this.#lost(error));
      this.#hasAnswered = true;
      linkedEtag ??= response.headers.get('x-linked-etag');
      if (response.ok)
        return { response, etag: (linkedEtag ?? response.headers.get('etag'))?.replace(/^W\/|"/g, '') };
      await response.body?.cancel();
      url = new URL(this.#redirectOf(response), url);
    }
    return this.#fail(new Error('too many redirects'));
  }

  /** Throws if the answer is a refusal. */
  #redirectOf({ status, headers }: Response): string {
    if ([401, 403, 404].includes(status)) {
      throw new InputError(
        `The hub refused ${this.repository} (HTTP ${status}). Check its name and revision; ` +
          'for a private or gated model, set HF_TOKEN to a token that may read it.',
      );
    }
    if (TRANSIENT_STATUSES.includes(status)) {
      const advice = status === 429 && !this.settings.token ? ' (a token in HF_TOKEN raises the limit)' : '';
      throw new TransientFailure(`HTTP ${status}${advice}`, askedWaitSeconds(headers));
    }
    return headers.get('location') ?? this.#fail(new Error(`HTTP ${status}`));
  }

  /** Throws a failure of the network, as one to retry unless the hub seems out of reach altogether. */
  #lost(error: unknown): never {
    this.options.signal?.throwIfAborted();
    const cause = (error as Error).cause ?? error;
    const mayPass = this.#hasAnswered || DROPPED_CODES.includes(codeOf(cause) ?? '');
    if (mayPass && !(error instanceof SyntaxError)) throw new TransientFailure(messageOf(cause));
    return this.#fail(cause);
  }

  #fail(cause: unknown): never {
    throw new EnvironmentError(
      `Could not download ${this.repository} from ${this.settings.endpoint}: ${messageOf(cause)}. ` +
        'Check the network, HF_ENDPOINT and HTTPS_PROXY, or name a local folder.',
      { cause },
    );
  }
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
