// HTTP for MLflow's REST API: authentication, time-outs, retries and paging.
// It is node:http rather than fetch, which takes no certificates and has no time-out on silence.
import { randomInt } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { EnvironmentError, InputError, codeOf, messageOf } from '../errors.js';
import type { TaskOptions } from '../task.js';
import type { MlflowSettings } from './settings.js';

/** The statuses that MLflow's own client retries. */
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
const MAX_BACKOFF_SECONDS = 120;
const MAX_QUOTED_CHARACTERS = 300;

/** The path of a file to send, or a text. */
export type Upload = string | { text: string };

export class MlflowError extends EnvironmentError {
  /** `status` is absent when no answer came. `code` is MLflow's, such as RESOURCE_DOES_NOT_EXIST. */
  constructor(
    message: string,
    readonly answer: { status?: number; code?: string; retryAfterSeconds?: number } = {},
  ) {
    super(message);
  }
}

/** For `.catch`: turns one expected refusal into undefined. */
export function ignoring(code: string): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof MlflowError && error.answer.code === code) return undefined;
    throw error;
  };
}

export class Transport {
  /** Whether the latest request that ended got an answer. */
  isAnswering = false;
  /** When the server last answered or took part of an upload, on the clock of `performance.now()`. */
  lastActivity = 0;

  constructor(
    readonly settings: MlflowSettings,
    readonly task: TaskOptions = {},
  ) {}

  /** The transport to the model registry, which is usually this one. */
  registry(): Transport {
    const { registry } = this.settings;
    if (!registry) return this;
    const { server, authorization } = registry;
    if (server)
      return new Transport({ ...this.settings, server, authorization, registry: undefined }, this.task);
    throw new InputError(
      'MLFLOW_REGISTRY_URI must be the address of a server, such as http://127.0.0.1:5000.',
    );
  }

  /** `endpoint` is a path under the API, such as `runs/get`, or a whole address. */
  get<T>(endpoint: string, query: Record<string, string>): Promise<T> {
    const url = `${this.#api(endpoint)}?${new URLSearchParams(query).toString()}`;
    return this.retrying(() => this.#send<T>('GET', url));
  }

  /** For requests that are harmless to repeat. */
  post<T>(endpoint: string, body: object): Promise<T> {
    return this.retrying(() => this.postOnce<T>(endpoint, body));
  }

  postOnce<T>(endpoint: string, body: object): Promise<T> {
    return this.#send<T>('POST', this.#api(endpoint), {
      type: 'application/json',
      content: { text: JSON.stringify(body) },
    });
  }

  async upload(url: string, content: Upload): Promise<void> {
    await this.retrying(() => this.#send('PUT', url, { type: 'application/octet-stream', content }));
  }

  /** `onBytes` is told how many have come so far. */
  async download(url: string, destination: string, onBytes?: (count: number) => void): Promise<void> {
    async function* chunksOf(
      response: IncomingMessage,
      lost: (error: unknown) => never,
    ): AsyncGenerator<Buffer> {
      let count = 0;
      try {
        for await (const chunk of response as AsyncIterable<Buffer>) {
          yield chunk;
          count += chunk.length;
          onBytes?.(count);
        }
      } catch (error) {
        lost(error);
      }
    }
    await this.retrying(async () => {
      const response = await this.#request('GET', url);
      if (response.statusCode !== 200) throw this.#refusal(response, await this.#textOf(response));
      await writeFile(
        destination,
        chunksOf(response, (error) => this.#lost(error)),
      );
    });
  }

  /** Every item of a search, through all its pages. */
  async search<Item>(
    method: 'get' | 'post',
    endpoint: string,
    query: object,
    field: string,
  ): Promise<Item[]> {
    const items: Item[] = [];
    let token: string | undefined;
    do {
      const request = { ...query, ...(token && { page_token: token }) };
      const page = await this[method]<{ next_page_token?: string } & Record<string, unknown>>(
        endpoint,
        request,
      );
      items.push(...((page[field] ?? []) as Item[]));
      token = page.next_page_token;
    } while (token);
    return items;
  }

  /** Retries with exponential back-off. A server that was not answering to begin with is reported at once. */
  async retrying<T>(attempt: () => Promise<T>): Promise<T> {
    const { maxRetries, backoffFactor, backoffJitter } = this.settings;
    const wasAnswering = this.isAnswering;
    for (let retries = 0; ; retries++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof MlflowError) || retries >= maxRetries) throw error;
        const { status, retryAfterSeconds } = error.answer;
        const isTransient =
          status === undefined ? wasAnswering || retries > 0 : TRANSIENT_STATUSES.includes(status);
        if (!isTransient) throw error;
        const backoff =
          retries === 0 ? 0 : backoffFactor * 2 ** retries + (backoffJitter * randomInt(1000)) / 1000;
        const seconds = Math.min(retryAfterSeconds ?? backoff, MAX_BACKOFF_SECONDS);
        if (seconds >= 1) this.task.onWarning?.(`${error.message} Trying again in ${Math.round(seconds)} s.`);
        await setTimeout(seconds * 1000, undefined, { signal: this.task.signal });
      }
    }
  }

  #api(endpoint: string): string {
    return URL.canParse(endpoint) ? endpoint : `${this.settings.server}/api/2.0/mlflow/${endpoint}`;
  }

  async #send<T>(method: string, url: string, body?: Body): Promise<T> {
    const response = await this.#request(method, url, body);
    const text = await this.#textOf(response);
    // An upload is answered with no body.
    const answer = parseJson(text || '{}');
    if (response.statusCode! < 300 && answer) return answer as T;
    throw this.#refusal(response, text);
  }

  async #request(method: string, url: string, body?: Body): Promise<IncomingMessage> {
    const { server, authorization, workspace, tls, timeoutSeconds } = this.settings;
    const content = body?.content ?? { text: '' };
    const headers = {
      // During long computing, Node cannot see the server close a kept connection, and would use it again.
      connection: 'close',
      // An artifact address comes from the server and may name another host, which gets no credentials.
      ...(authorization && new URL(url).origin === new URL(server).origin && { authorization }),
      ...(workspace && { 'x-mlflow-workspace': workspace }),
      ...(body && {
        'content-type': body.type,
        'content-length':
          typeof content === 'string' ? statSync(content).size : Buffer.byteLength(content.text),
      }),
    };
    const options = { method, headers, ...tls, timeout: timeoutSeconds * 1000, signal: this.task.signal };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (url.startsWith('https:') ? httpsRequest : httpRequest)(url, options, resolve);
      request.on('error', reject);
      request.on('timeout', () => request.destroy(new Error(`no answer in ${timeoutSeconds} s`)));
      if (typeof content !== 'string') return void request.end(content.text);
      const file = createReadStream(content).on('error', (error) => request.destroy(error));
      request.on('drain', () => (this.lastActivity = performance.now()));
      request.on('close', () => file.destroy());
      file.pipe(request);
    }).catch((error: unknown) => this.#lost(error));
    this.isAnswering = true;
    this.lastActivity = performance.now();
    return response;
  }

  #textOf(response: IncomingMessage): Promise<string> {
    return readText(response).catch((error: unknown) => this.#lost(error));
  }

  #lost(error: unknown): never {
    this.task.signal?.throwIfAborted();
    this.isAnswering = false;
    throw new MlflowError(
      `Cannot reach MLflow at ${this.settings.server}: ${messageOf(error) || codeOf(error)}.`,
    );
  }

  #refusal({ statusCode: status = 0, headers }: IncomingMessage, text: string): MlflowError {
    const { server } = this.settings;
    const answer = parseJson(text || '{}');
    // Before a request reaches the API, the server and its proxies answer in plain text. A web page is not quoted.
    const plain = answer || text.includes('<') ? undefined : text.replace(/\p{C}+/gu, ' ').trim();
    const words = answer?.message ?? (plain && `It said: "${plain.slice(0, MAX_QUOTED_CHARACTERS)}".`);
    let advice: string | undefined;
    if (text.includes('Invalid Host header')) {
      advice = `Start the server with --allowed-hosts ${new URL(server).host}, or use a name that it lists.`;
    } else if (status === 401 || status === 403) {
      advice = 'Check MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD.';
    } else if (headers.location) {
      advice = `It redirects to ${headers.location}. Check MLFLOW_TRACKING_URI.`;
    } else if (status < 500 && !answer) {
      advice = "That is not an answer of MLflow's API. Check MLFLOW_TRACKING_URI.";
    }
    const retryAfter = Number(headers['retry-after']);
    return new MlflowError(
      [`MLflow at ${server} answered ${status}.`, words, advice].filter(Boolean).join(' '),
      {
        status,
        code: answer?.error_code,
        retryAfterSeconds: retryAfter >= 0 ? retryAfter : undefined,
      },
    );
  }
}

interface Body {
  type: string;
  content: Upload;
}

function parseJson(text: string): { error_code?: string; message?: string } | undefined {
  try {
    return JSON.parse(text) as object;
  } catch {
    return undefined;
  }
}
