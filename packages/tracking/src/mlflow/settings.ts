// Reads the environment variables of MLflow's own client, with the same meanings and defaults.
import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { unescape } from 'node:querystring';
import { InputError, checkSettings } from '@parlance/core';
import { z } from 'zod';

export interface MlflowSettings {
  /** The server's address, without credentials or a final slash. */
  server: string;
  authorization?: string;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized'>;
  experiment: { id: string } | { name: string };
  timeoutSeconds: number;
  maxRetries: number;
  backoffFactor: number;
  backoffJitter: number;
}

const amount = z.coerce.number().nonnegative();
const text = z.string().optional();
const variablesSchema = z.object({
  MLFLOW_TRACKING_URI: text,
  MLFLOW_TRACKING_USERNAME: text,
  MLFLOW_TRACKING_PASSWORD: text,
  MLFLOW_TRACKING_TOKEN: text,
  MLFLOW_TRACKING_INSECURE_TLS: z.stringbool().default(false),
  MLFLOW_TRACKING_SERVER_CERT_PATH: text,
  MLFLOW_TRACKING_CLIENT_CERT_PATH: text,
  MLFLOW_EXPERIMENT_ID: text,
  MLFLOW_EXPERIMENT_NAME: text,
  MLFLOW_HTTP_REQUEST_TIMEOUT: amount.default(120),
  MLFLOW_HTTP_REQUEST_MAX_RETRIES: amount.int().default(7),
  MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR: amount.default(2),
  MLFLOW_HTTP_REQUEST_BACKOFF_JITTER: amount.default(1),
});

/** Undefined when `MLFLOW_TRACKING_URI` is not set. */
export function mlflowSettings(environment: NodeJS.ProcessEnv = process.env): MlflowSettings | undefined {
  if (!environment.MLFLOW_TRACKING_URI) return undefined;
  const given = Object.fromEntries(Object.entries(environment).filter(([, value]) => value));
  const env = checkSettings(variablesSchema, given, 'The environment');
  const url = URL.parse(env.MLFLOW_TRACKING_URI ?? '');
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new InputError(
      'MLFLOW_TRACKING_URI must be the address of a server, such as http://127.0.0.1:5000. Start one with `mlflow server`.',
    );
  }
  const username = unescape(url.username) || env.MLFLOW_TRACKING_USERNAME;
  const password = unescape(url.password) || env.MLFLOW_TRACKING_PASSWORD;
  const token = env.MLFLOW_TRACKING_TOKEN?.trim();
  const read = (path?: string): Buffer | undefined => (path ? readFileSync(path) : undefined);
  const clientCertificate = read(env.MLFLOW_TRACKING_CLIENT_CERT_PATH);
  const { MLFLOW_EXPERIMENT_ID: id, MLFLOW_EXPERIMENT_NAME: name } = env;
  return {
    server: `${url.origin}${url.pathname.replace(/\/+$/, '')}`,
    authorization:
      username && password
        ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
        : token && `Bearer ${token}`,
    tls: {
      ca: read(env.MLFLOW_TRACKING_SERVER_CERT_PATH),
      cert: clientCertificate,
      key: clientCertificate,
      rejectUnauthorized: !env.MLFLOW_TRACKING_INSECURE_TLS,
    },
    experiment: id && !name ? { id } : { name: name ?? 'parlance' },
    timeoutSeconds: env.MLFLOW_HTTP_REQUEST_TIMEOUT,
    maxRetries: env.MLFLOW_HTTP_REQUEST_MAX_RETRIES,
    backoffFactor: env.MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR,
    backoffJitter: env.MLFLOW_HTTP_REQUEST_BACKOFF_JITTER,
  };
}
