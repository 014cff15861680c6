// The HTTP service. It checks and queues requests; worker processes answer them. It logs no request.
import { STATUS_CODES } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { availableParallelism } from 'node:os';
import { InputError, PARLANCE_VERSION, type TaskOptions, codeOf, messageOf } from '@parlance/core';
import type { LoadOptions } from '@parlance/models';
import type { FastifyError, FastifyInstance, FastifyReply } from 'fastify';
import { bearsToken, checkToken, isLoopback } from './access.js';
import type { Job } from './messages.js';
import { HEALTH_SCHEMA, JOB_SCHEMAS } from './schemas.js';
import { QueueFullError, WorkerPool } from './worker-pool.js';

/** Options of `startService`. */
export interface ServiceOptions extends TaskOptions {
  /** As for `loadModel`. Each worker process loads it. */
  model: string;
  /** `threads` is for each worker. */
  modelOptions?: Pick<LoadOptions, 'device' | 'precision' | 'threads' | 'plugins' | 'allowChangedPlugin'>;
  /** The path of a gallery, for /identify. It is read again when it changes. */
  gallery?: string;
  /** 127.0.0.1 by default. A host that is not loopback needs a token. */
  host?: string;
  /** 8377 by default. 0 takes any free port. */
  port?: number;
  token?: string;
  /** By default one for each core, from 2 to 4. */
  workers?: number;
  /** The largest request body: 4 MiB by default. */
  maxBytes?: number;
  /** How many requests may wait for a worker: 256 by default. */
  maxQueue?: number;
}

/** A service that is listening. */
export interface Service {
  url: string;
  port: number;
  /** Refuses new requests, finishes those in flight, and stops the workers. */
  close(): Promise<void>;
}

/** About 5,000 words. */
const LONG_CHARACTERS = 32_000;
/** A text costs at least as much to embed and send back as this many characters. */
const CHARACTERS_PER_TEXT = 2000;
const UPLOAD_MS = 60_000;
const MAX_CONNECTIONS = 2048;
/** How long a stopping service waits for clients that are neither sending nor being answered. */
const GRACE_MS = 5000;
const OPEN_ROUTES = ['/health', '/openapi.json'];

/**
 * Resolves once the model is loaded and the port is open.
 *
 * @example
 * const service = await startService({ model: 'runs/speech', port: 0 });
 * const health = await fetch(`${service.url}/health`);
 * await service.close();
 */
export async function startService(options: ServiceOptions): Promise<Service> {
  const cores = availableParallelism();
  const { model, gallery, token, host = '127.0.0.1', port = 8377 } = options;
  const { workers = Math.min(Math.max(cores, 2), 4), maxBytes = 4 * 2 ** 20, maxQueue = 256 } = options;
  checkWhole('The port', port, 0, 65_535);
  checkWhole('The number of workers', workers, 1, 256);
  checkWhole('The size limit', maxBytes, 1, 256 * 2 ** 20);
  checkWhole('The queue limit', maxQueue, 0, 100_000);
  checkWhole('The number of threads', options.modelOptions?.threads ?? 1, 1, 1024);
  checkToken(host, token);

  const threads = options.modelOptions?.threads ?? Math.max(1, Math.floor(cores / workers));
  const setup = {
    model,
    gallery,
    modelOptions: { ...options.modelOptions, threads },
  };
  const pool = await WorkerPool.start(setup, { ...options, workers, maxQueue });
  try {
    const app = await createApp(pool, { ...options, maxBytes });
    await app.listen({ host, port });
    const bound = (app.server.address() as AddressInfo).port;
    let closing: Promise<void> | undefined;
    return {
      url: `http://${isIPv6(host) ? `[${host}]` : host}:${bound}`,
      port: bound,
      close: () => (closing ??= stop(app, pool)),
    };
  } catch (error) {
    pool.close();
    if (!['EADDRINUSE', 'EADDRNOTAVAIL', 'EACCES', 'ENOTFOUND'].includes(codeOf(error) ?? '')) throw error;
    throw new InputError(
      `Cannot listen on ${host}, port ${port} (${codeOf(error)}). Choose another host or port.`,
    );
  }
}

function checkWhole(name: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new InputError(`${name} must be a whole number from ${least} to ${most}, not ${value}.`);
}

async function stop(app: FastifyInstance, pool: WorkerPool): Promise<void> {
  let wasIdle = pool.isIdle;
  const timer = setInterval(() => {
    if (wasIdle && pool.isIdle) app.server.closeAllConnections();
    wasIdle = pool.isIdle;
  }, GRACE_MS);
  await app.close();
  clearInterval(timer);
  pool.close();
}

function refuse(reply: FastifyReply, statusCode: number, message: string): FastifyReply {
  return reply.code(statusCode).send({ statusCode, error: STATUS_CODES[statusCode], message });
}

function isLong({ name, body }: Job): boolean {
  const texts = name === 'embed' ? body.texts : name === 'compare' ? [body.left, body.right] : [body.text];
  let cost = texts.length * CHARACTERS_PER_TEXT;
  for (const text of texts)
    for (const line of typeof text === 'string' ? [text] : text) cost += line.length + 1;
  return cost > LONG_CHARACTERS;
}

async function createApp(
  pool: WorkerPool,
  { token, maxBytes, onWarning }: ServiceOptions & { maxBytes: number },
): Promise<FastifyInstance> {
  const [{ fastify }, { default: swagger }] = await Promise.all([
    import('fastify'),
    import('@fastify/swagger'),
  ]);
  const app = fastify({
    bodyLimit: maxBytes,
    requestTimeout: UPLOAD_MS,
    ajv: { customOptions: { coerceTypes: false, removeAdditional: false, allowUnionTypes: true } },
  });
  app.server.maxConnections = MAX_CONNECTIONS;
  // A web page can send text/plain to another origin without asking first, but not JSON.
  app.removeContentTypeParser('text/plain');
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Parlance',
        version: PARLANCE_VERSION,
        description: 'Did the same person speak both transcripts?',
      },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: token === undefined ? [] : [{ token: [] }],
    },
  });

  app.addHook('onRequest', (request, reply, next) => {
    if (token === undefined) {
      // Otherwise a web page could point a name of its own at this machine, and read the answers.
      if (isLoopback(request.hostname)) return next();
      return void refuse(reply, 403, 'Without a token, the service answers only to localhost.');
    }
    if (
      OPEN_ROUTES.includes(request.routeOptions.url ?? '') ||
      bearsToken(request.headers.authorization, token)
    )
      return next();
    refuse(
      reply.header('www-authenticate', 'Bearer'),
      401,
      'Send the token as "Authorization: Bearer TOKEN".',
    );
  });
  app.addHook('onSend', (_, reply, payload, next) => {
    // A connection that was kept alive would hold up a service that is stopping.
    if (!app.server.listening) reply.header('connection', 'close');
    next(null, payload);
  });
  app.setErrorHandler((error: FastifyError, request, reply) => {
    if (error instanceof QueueFullError) return refuse(reply.header('retry-after', '1'), 503, error.message);
    if (error instanceof InputError) return refuse(reply, 400, error.message);
    if (error.statusCode === 413)
      return refuse(reply, 413, `The body is larger than the limit of ${maxBytes} bytes.`);
    if (error.statusCode === 415)
      return refuse(reply, 415, 'Send JSON, with "Content-Type: application/json".');
    if (error.statusCode && error.statusCode < 500) {
      const unknown = error.validation?.[0].params.additionalProperty;
      return refuse(
        reply,
        error.statusCode,
        unknown ? `The body has an unknown key, ${JSON.stringify(unknown)}.` : error.message,
      );
    }
    onWarning?.(`${request.routeOptions.url} failed: ${messageOf(error)}`);
    return refuse(reply, 500, "The request failed. The service's log says where.");
  });

  app.get('/openapi.json', { schema: { hide: true } }, () => app.swagger());
  app.get('/health', { schema: HEALTH_SCHEMA }, (_, reply) =>
    pool.hasWorkers
      ? { status: 'ok', version: PARLANCE_VERSION, ...pool.loaded }
      : refuse(reply, 503, 'No worker is left.'),
  );
  for (const [name, schema] of Object.entries(JOB_SCHEMAS)) {
    app.post(`/${name}`, { schema }, async (request, reply) => {
      if (name === 'identify' && !pool.loaded.gallery)
        return refuse(reply, 404, 'Start the service with --gallery to identify.');
      const gone = new AbortController();
      reply.raw.once('close', () => reply.raw.writableFinished || gone.abort());
      const job = { name, body: request.body } as Job;
      const json = await pool.run(job, isLong(job), gone.signal);
      return reply.type('application/json').send(json);
    });
  }
  return app;
}
