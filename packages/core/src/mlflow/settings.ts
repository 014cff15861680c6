// Reads the environment variables of MLflow's own client, with the same meanings and defaults.
import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { unescape } from 'node:querystring';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { InputError } from '../errors.js';
import { checkSettings } from '../settings.js';

/** How to reach an MLflow server. */
export interface MlflowSettings {
  /** The server's address, without credentials or a final slash. */
  server: string;
  authorization?: string;
  /** The model registry, if `MLFLOW_REGISTRY_URI` names another than the server's own. No `server` if it is not HTTP. */
  registry?: { server?: string; authorization?: string };
  /** On a server with workspaces, the one to use. */
  workspace?: string;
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
  MLFLOW_REGISTRY_URI: text,
  MLFLOW_WORKSPACE: text,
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

/** The settings in MLflow's environment variables. Undefined when `MLFLOW_TRACKING_URI` is not set. */
export function mlflowSettings(environment: NodeJS.ProcessEnv = process.env): MlflowSettings | undefined {
  if (!environment.MLFLOW_TRACKING_URI) return undefined;
  const given = Object.fromEntries(Object.entries(environment).filter(([, value]) => value));
  const env = checkSettings(variablesSchema, given, 'The environment');
  const tracking = addressOf(env.MLFLOW_TRACKING_URI, env);
  if (!tracking) {
    throw new InputError(
      'MLFLOW_TRACKING_URI must be the address of a server, such as http://127.0.0.1:5000. Start one with `mlflow server`.',
    );
  }
  const registry = env.MLFLOW_REGISTRY_URI ? (addressOf(env.MLFLOW_REGISTRY_URI, env) ?? {}) : tracking;
  const read = (path?: string): Buffer | undefined => (path ? readFileSync(path) : undefined);
  const clientCertificate = read(env.MLFLOW_TRACKING_CLIENT_CERT_PATH);
  const { MLFLOW_EXPERIMENT_ID: id, MLFLOW_EXPERIMENT_NAME: name } = env;
  return {
    ...tracking,
    registry: isDeepStrictEqual(registry, tracking) ? undefined : registry,
    workspace: env.MLFLOW_WORKSPACE?.trim() || undefined,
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

/** Undefined unless `uri` is an HTTP address. */
function addressOf(
  uri: string | undefined,
  env: z.output<typeof variablesSchema>,
): Pick<MlflowSettings, 'server' | 'authorization'> | undefined {
  const url = URL.parse(uri ?? '');
  if (!url || !['http:', 'https:'].includes(url.protocol)) return undefined;
  const username = unescape(url.username) || env.MLFLOW_TRACKING_USERNAME;
  const password = unescape(url.password) || env.MLFLOW_TRACKING_PASSWORD;
  const token = env.MLFLOW_TRACKING_TOKEN?.trim();
  return {
    server: `${url.origin}${url.pathname.replace(/\/+$/, '')}`,
    authorization:
      username && password
        ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
        : token && `Bearer ${token}`,
  };
}
