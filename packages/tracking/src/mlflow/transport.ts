// HTTP for MLflow's REST API: authentication, time-outs, retries and paging.
// It is node:http rather than fetch, which takes no certificates and has no time-out on silence.
import { randomInt } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { EnvironmentError, type TaskOptions, codeOf, messageOf } from '@parlance/core';
import type { MlflowSettings } from './settings.js';

/** The statuses that MLflow's own client retries. */
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
const MAX_BACKOFF_SECONDS = 120;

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

  get<T>(endpoint: string, query: Record<string, string>): Promise<T> {
    const url = `${this.#api(endpoint)}?${new URLSearchParams(query).toString()}`;
    return this.retrying(() => this.#send<T>('GET', url));
  }

  /** For requests that are harmless to repeat. */
  post<T>(endpoint: string, body: object): Promise<T> {
    return this.retrying(() => this.postOnce<T>(endpoint, body));
  }

  postOnce<T>(endpoint: string, body: object): Promise<T> {
    return this.#send<T>('POST', this.#api(endpoint), { json: JSON.stringify(body) });
  }

  async upload(url: string, file: string): Promise<void> {
    await this.retrying(() => this.#send('PUT', url, { file }));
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
    return `${this.settings.server}/api/2.0/mlflow/${endpoint}`;
  }

  async #send<T>(method: string, url: string, body: { json?: string; file?: string } = {}): Promise<T> {
    const { server, authorization, tls, timeoutSeconds } = this.settings;
    const headers = {
      // An artifact address comes from the server and may name another host, which gets no credentials.
      ...(authorization && new URL(url).origin === new URL(server).origin && { authorization }),
      'content-type': body.file ? 'application/octet-stream' : 'application/json',
      'content-length': body.file ? statSync(body.file).size : Buffer.byteLength(body.json ?? ''),
    };
    const options = { method, headers, ...tls, timeout: timeoutSeconds * 1000, signal: this.task.signal };
    let response: IncomingMessage;
    let text: string;
    try {
      response = await new Promise<IncomingMessage>((resolve, reject) => {
        const request = (url.startsWith('https:') ? httpsRequest : httpRequest)(url, options, resolve);
        request.on('error', reject);
        request.on('timeout', () => request.destroy(new Error(`no answer in ${timeoutSeconds} s`)));
        if (!body.file) return void request.end(body.json);
        const content = createReadStream(body.file).on('error', (error) => request.destroy(error));
        request.on('drain', () => (this.lastActivity = performance.now()));
        request.on('close', () => content.destroy());
        content.pipe(request);
      });
      text = await readText(response);
    } catch (error) {
      this.task.signal?.throwIfAborted();
      this.isAnswering = false;
      throw new MlflowError(`Cannot reach MLflow at ${server}: ${messageOf(error) || codeOf(error)}.`);
    }
    this.isAnswering = true;
    this.lastActivity = performance.now();
    return parseAnswer<T>(server, response, text);
  }
}

function parseAnswer<T>(
  server: string,
  { statusCode: status = 0, headers }: IncomingMessage,
  text: string,
): T {
  let answer: { error_code?: string; message?: string } | undefined;
  try {
    // An upload is answered with no body.
    answer = JSON.parse(text || '{}') as typeof answer;
  } catch {
    // A proxy's error page or a login page: described below.
  }
  if (status < 300 && answer) return answer as T;
  const advice =
    status === 401 || status === 403
      ? 'Check MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD.'
      : headers.location
        ? `It redirects to ${headers.location}. Check MLFLOW_TRACKING_URI.`
        : status < 500 && !answer
          ? "That is not an answer of MLflow's API. Check MLFLOW_TRACKING_URI."
          : undefined;
  const retryAfter = Number(headers['retry-after']);
  throw new MlflowError(
    [`MLflow at ${server} answered ${status}.`, answer?.message, advice].filter(Boolean).join(' '),
    {
      status,
      code: answer?.error_code,
      retryAfterSeconds: retryAfter >= 0 ? retryAfter : undefined,
    },
  );
}
