// When to try a request to the hub again. The statuses and waits are those of Hugging Face's Python client.
import type { Headers } from 'undici';

export const MAX_RETRIES = 5;
export const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
/** The hub counts requests in windows of five minutes, so a longer wait is no passing limit. */
export const MAX_WAIT_SECONDS = 310;
const MAX_BACKOFF_SECONDS = 8;

/** A failure that may pass, with the wait that the server asked for, if any. */
export class TransientFailure extends Error {
  constructor(
    message: string,
    readonly waitSeconds?: number,
  ) {
    super(message);
  }
}

export function backoffSeconds(retries: number): number {
  return Math.min(2 ** retries, MAX_BACKOFF_SECONDS);
}

/** From `RateLimit: "api";r=0;t=55`, which means no requests left for 55 s, or from `Retry-After`. */
export function askedWaitSeconds(headers: Headers): number | undefined {
  const reset = /;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)/.exec(headers.get('ratelimit') ?? '');
  // The time is rounded down.
  if (reset) return Number(reset[1]) + 1;
  const after = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}
