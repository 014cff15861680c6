// The two requests that a download from the Hugging Face Hub needs: a repository's listing, and one file.
import { EnvironmentError, InputError, type TaskOptions, checkSettings, messageOf } from '@parlance/core';
import { EnvHttpProxyAgent, type Response, fetch } from 'undici';
import { z } from 'zod';
import type { HubSettings } from './settings.js';

const MAX_REDIRECTS = 5;

const listingSchema = z.object({
  sha: z.string().regex(/^[0-9a-f]{40}$/),
  siblings: z.array(z.object({ rfilename: z.string() })),
});

export class HubClient {
  /** Follows HTTP_PROXY, HTTPS_PROXY and NO_PROXY, which Node's own fetch ignores. */
  readonly #dispatcher = new EnvHttpProxyAgent();

  constructor(
    private readonly repository: string,
    private readonly settings: HubSettings,
    private readonly options: TaskOptions,
  ) {}

  async list(revision: string): Promise<{ commit: string; files: string[] }> {
    const { response } = await this.#get(
      `api/models/${this.repository}/revision/${encodeURIComponent(revision)}`,
    );
    const listing = await response.json().catch((error: unknown) => this.fail(error));
    const { sha, siblings } = checkSettings(
      listingSchema,
      listing,
      `The hub's listing of ${this.repository}`,
    );
    return { commit: sha, files: siblings.map(({ rfilename }) => rfilename) };
  }

  /** `etag` is the hash that names the file in the cache. */
  open(commit: string, file: string): Promise<{ response: Response; etag?: string }> {
    return this.#get(
      `${this.repository}/resolve/${commit}/${file.split('/').map(encodeURIComponent).join('/')}`,
    );
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  /** Throws a network failure as an error that says what to do. */
  fail(error: unknown): never {
    this.options.signal?.throwIfAborted();
    const cause = messageOf((error as Error).cause ?? error);
    throw new EnvironmentError(
      `Could not download ${this.repository} from ${this.settings.endpoint}: ${cause}. ` +
        'Check the network, HF_ENDPOINT and HTTPS_PROXY, or name a local folder.',
      { cause: error },
    );
  }

  /** Follows redirects itself, because the hub names a file's hash in the redirect and not in the final answer. */
  async #get(path: string): Promise<{ response: Response; etag?: string }> {
    const { endpoint, token } = this.settings;
    if (!URL.canParse(endpoint)) throw new InputError(`HF_ENDPOINT must be a URL, not "${endpoint}".`);
    let url = new URL(`${endpoint}/${path}`);
    const { origin } = url;
    let linkedEtag: string | null = null;
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const response = await fetch(url, {
        headers: {
          'accept-encoding': 'identity',
          ...(token && url.origin === origin && { authorization: `Bearer ${token}` }),
        },
        redirect: 'manual',
        dispatcher: this.#dispatcher,
        signal: this.options.signal,
      }).catch((error: unknown) => this.fail(error));
      linkedEtag ??= response.headers.get('x-linked-etag');
      if (response.ok)
        return { response, etag: (linkedEtag ?? response.headers.get('etag'))?.replace(/^W\/|"/g, '') };
      await response.body?.cancel();
      const location = response.headers.get('location');
      if ([401, 403, 404].includes(response.status)) {
        throw new InputError(
          `The hub refused ${this.repository} (HTTP ${response.status}). Check its name and revision; ` +
            'for a private or gated model, set HF_TOKEN to a token that may read it.',
        );
      }
      if (!location) this.fail(new Error(`HTTP ${response.status}`));
      url = new URL(location, url);
    }
    return this.fail(new Error('too many redirects'));
  }
}
