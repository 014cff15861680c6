// The hub client against a local stand-in for the hub, its file store and a proxy.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { type RequestListener, type Server, createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { join, relative } from 'node:path';
import { EnvironmentError, InputError } from '@parlance/core';
import { readModel, saveModel } from '@parlance/models';
import { fetchHubFolder } from '@parlance/models/internal';
import { Headers } from 'undici';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { askedWaitSeconds } from '../src/hub/retry.js';
import { checkpoint } from './transformer/checkpoints.js';

const SOURCE = 'hf:team/tiny';
const [FIRST, SECOND] = ['a', 'b'].map((digit) => digit.repeat(40));
const scratch = scratchFolder();
const hashOf = (kind: string, bytes: Buffer) => createHash(kind).update(bytes).digest('hex');

let home: string;
let hub: {
  files: Map<string, Buffer>;
  commit: string;
  status?: number;
  /** Statuses to answer with, one each, before answering properly. */
  hiccups?: number[];
  store: 'good' | 'damaged' | 'cut' | 'cut, ignoring ranges';
};
let requests: { server: string; path: string; token?: string; range?: string }[];

function filesIn(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name));
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path)]));
}

async function serve(
  name: string,
  listener: RequestListener,
): Promise<{ server: Server; port: number; url: string }> {
  const server = createServer((request, response) => {
    const { authorization: token, range } = request.headers;
    requests.push({ server: name, path: request.url!, token, range });
    listener(request, response);
  });
  afterAll(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return { server, port, url: `http://127.0.0.1:${port}` };
}

const store = await serve('store', (request, response) => {
  const bytes = hub.files.get(request.url!.slice(1))!;
  const { range } = request.headers;
  if (range && hub.store === 'cut')
    return response.writeHead(206).end(bytes.subarray(parseInt(range.slice(6))));
  response.writeHead(200, { 'content-length': bytes.length });
  if (hub.store.startsWith('cut') && !range)
    response.write(bytes.subarray(0, 100), () => setTimeout(() => response.destroy(), 100));
  else response.end(hub.store === 'damaged' ? Buffer.alloc(bytes.length) : bytes);
});

const answerAsHub: RequestListener = (request, response) => {
  const { pathname } = new URL(request.url!, 'http://127.0.0.1');
  const status = hub.status ?? hub.hiccups?.shift();
  if (status) return response.writeHead(status, { 'retry-after': '0' }).end();
  if (pathname.startsWith('/api/models/team/tiny/revision/')) {
    return response.end(
      JSON.stringify({
        sha: hub.commit,
        siblings: [...hub.files.keys()].map((rfilename) => ({ rfilename })),
      }),
    );
  }
  const name = pathname.replace(`/team/tiny/resolve/${hub.commit}/`, '');
  const bytes = hub.files.get(name);
  if (!bytes) return response.writeHead(404).end();
  if (!name.endsWith('.safetensors'))
    return response.writeHead(200, { etag: `W/"${hashOf('sha1', bytes)}"` }).end(bytes);
  response
    .writeHead(302, { location: `${store.url}/${name}`, 'x-linked-etag': `"${hashOf('sha256', bytes)}"` })
    .end();
};
const endpoint = await serve('hub', answerAsHub);

const proxy = await serve('proxy', answerAsHub);
proxy.server.on('connect', (request, client) => {
  requests.push({ server: 'proxy', path: request.url! });
  const upstream = connect(
    request.url === `127.0.0.1:${store.port}` ? store.port : endpoint.port,
    '127.0.0.1',
  );
  client.write('HTTP/1.1 200 OK\r\n\r\n');
  client
    .on('error', () => upstream.destroy())
    .pipe(upstream.on('error', () => client.destroy()))
    .pipe(client);
});

let count = 0;
beforeEach(() => {
  for (const name of Object.keys(process.env).filter((key) =>
    /^(HF_|HUGGING|TRANSFORMERS_)|_proxy$/i.test(key),
  )) {
    vi.stubEnv(name, undefined);
  }
  home = join(scratch, `home-${count++}`);
  vi.stubEnv('HF_HOME', home);
  vi.stubEnv('HF_ENDPOINT', `${endpoint.url}/`);
  hub = { files: filesIn(checkpoint('sbert')), commit: FIRST, store: 'good' };
  requests = [];
});
afterEach(() => void vi.unstubAllEnvs());

const cached = (...parts: string[]) => join(home, 'hub', 'models--team--tiny', ...parts);

test("a model is downloaded once, into the layout of Hugging Face's cache", async () => {
  const stored = await readModel(SOURCE);
  expect(stored.encoder!.weights).toEqual((await readModel(checkpoint('sbert'))).encoder!.weights);
  expect(stored.encoder!.settings).toMatchObject({ source: `${SOURCE}@${FIRST}`, unitLength: true });
  expect(readFileSync(cached('refs', 'main'), 'utf8')).toBe(FIRST);
  expect(realpathSync(cached('snapshots', FIRST, 'model.safetensors'))).toBe(
    realpathSync(cached('blobs', hashOf('sha256', hub.files.get('model.safetensors')!))),
  );
  requests = [];
  await fetchHubFolder(SOURCE);
  expect(requests.map(({ path }) => path)).toEqual(['/api/models/team/tiny/revision/main']);
});

test('code, a second copy of the weights and paths that leave the folder are never fetched', async () => {
  for (const name of ['model.py', 'pytorch_model.bin', '../config.json'])
    hub.files.set(name, Buffer.from('x'));
  await fetchHubFolder(SOURCE);
  expect(requests.filter(({ path }) => path.includes('/resolve/'))).toHaveLength(
    filesIn(checkpoint('sbert')).size,
  );
});

test('a Parlance model loads from the hub, with the model that reads its lines', async () => {
  const model = await readModel(checkpoint('luar'));
  const norm = { mean: [0, 0, 0], logSpread: [0, 0, 0], floor: 1 };
  const lines = {
    model,
    weighing: { scale: 1, offset: 0, share: 0.5, most: 3 },
    breaks: {
      base: 0,
      words: 'yes',
      after: [1],
      before: [0],
      lengths: [10, 20],
      norms: { surplus: norm, placing: norm },
    },
  };
  const stored = { ...model, name: 'ours', lines };
  await saveModel(stored, join(home, 'model'));
  hub.files = filesIn(join(home, 'model'));
  expect(await readModel(SOURCE)).toEqual(stored);
});

test('a new commit is followed, and a revision can be named', async () => {
  await fetchHubFolder(SOURCE);
  hub.commit = SECOND;
  expect(await fetchHubFolder(SOURCE)).toBe(cached('snapshots', SECOND));
  await fetchHubFolder(`${SOURCE}@refs/pr/1`);
  expect(requests.at(-1)!.path).toBe('/api/models/team/tiny/revision/refs%2Fpr%2F1');
});

test('HF_HUB_CACHE moves the cache', async () => {
  vi.stubEnv('HF_HUB_CACHE', join(home, 'elsewhere'));
  expect(await fetchHubFolder(SOURCE)).toBe(
    join(home, 'elsewhere', 'models--team--tiny', 'snapshots', FIRST),
  );
});

test.each(['variable', 'file'])(
  'a token from a %s goes to the hub and not to the file store',
  async (place) => {
    mkdirSync(home);
    if (place === 'file') writeFileSync(join(home, 'token'), 'invented\n');
    else vi.stubEnv('HF_TOKEN', 'invented');
    await fetchHubFolder(SOURCE);
    const seen = new Set(requests.map(({ server, token }) => `${server}: ${token}`));
    expect(seen).toEqual(new Set(['hub: Bearer invented', 'store: undefined']));
  },
);

test('offline mode reads the cache and sends nothing', async () => {
  const folder = await fetchHubFolder(SOURCE);
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  requests = [];
  expect(await fetchHubFolder(SOURCE)).toBe(folder);
  expect(await fetchHubFolder(`${SOURCE}@${FIRST}`)).toBe(folder);
  await expect(fetchHubFolder('hf:team/other')).rejects.toThrow('offline mode is on');
  expect(requests).toEqual([]);
});

test('when the hub is down, the cached copy is used with a warning', async () => {
  const folder = await fetchHubFolder(SOURCE);
  hub.status = 503;
  const onWarning = vi.fn();
  expect(await fetchHubFolder(SOURCE, { onWarning })).toBe(folder);
  expect(onWarning).toHaveBeenCalledOnce();
  await expect(fetchHubFolder('hf:team/other')).rejects.toThrow(EnvironmentError);
});

test.each([
  ['', true],
  ['127.0.0.1', false],
])('with HTTP_PROXY and NO_PROXY="%s", the proxy is used: %s', async (exceptions, isUsed) => {
  vi.stubEnv('HTTP_PROXY', proxy.url);
  vi.stubEnv('NO_PROXY', exceptions);
  await fetchHubFolder(SOURCE);
  expect(requests.some(({ server }) => server === 'proxy')).toBe(isUsed);
});

test('a damaged download is not kept, and the next try succeeds', async () => {
  hub.store = 'damaged';
  await expect(readModel(SOURCE)).rejects.toThrow('Could not download team/tiny');
  hub.store = 'good';
  expect((await readModel(SOURCE)).encoder!.kind).toBe('pretrained');
});

test.each(['cut', 'cut, ignoring ranges'] as const)('a download that is %s is finished', async (fault) => {
  hub.store = fault;
  const folder = await fetchHubFolder(SOURCE);
  expect(readFileSync(join(folder, 'model.safetensors')).equals(hub.files.get('model.safetensors')!)).toBe(
    true,
  );
  expect(requests.at(-1)).toMatchObject({ server: 'store', range: expect.stringMatching(/^bytes=\d+-$/) });
});

test('passing failures are retried five times, for the listing and for each file', async () => {
  hub.hiccups = [408, 429, 500, 502, 503, 0, 504, 429];
  const onMessage = vi.fn();
  await fetchHubFolder(SOURCE, { onMessage });
  expect(onMessage).toHaveBeenCalledTimes(7);
  for (const [status, tries] of [
    [503, 6],
    [400, 1],
  ]) {
    [hub.status, requests] = [status, []];
    await expect(fetchHubFolder('hf:team/other')).rejects.toThrow(`HTTP ${status}`);
    expect(requests).toHaveLength(tries);
  }
});

test.each([
  [{ 'retry-after': '7' }, 7],
  [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, 0],
  [{ 'retry-after': '7', ratelimit: '"api";r=0;t=55' }, 56],
  [{ ratelimit: '"api";r=10;t=55' }, undefined],
])('the headers %o ask for a wait of %s s', (headers, seconds) => {
  expect(askedWaitSeconds(new Headers(headers))).toBe(seconds);
});

test('settings can be refused before any weights are fetched', async () => {
  const beforeWeights = (folder: string) => Promise.reject(new Error(readdirSync(folder).join()));
  await expect(fetchHubFolder(SOURCE, { beforeWeights })).rejects.toThrow('config.json');
  expect(requests.filter(({ path }) => path.includes('safetensors'))).toEqual([]);
});

test('pytorch_model.bin is fetched where there are no safetensors', async () => {
  hub.files.delete('model.safetensors');
  hub.files.set('pytorch_model.bin', Buffer.from('weights'));
  expect(readFileSync(join(await fetchHubFolder(SOURCE), 'pytorch_model.bin'), 'utf8')).toBe('weights');
});

test('a refusal and a bad name say what to do', async () => {
  hub.status = 401;
  await expect(fetchHubFolder(SOURCE)).rejects.toThrow(/HTTP 401.*HF_TOKEN/);
  for (const name of ['hf:', 'hf:../x', 'hf:a/b/c', 'hf:a/b@../..']) {
    await expect(fetchHubFolder(name)).rejects.toThrow(InputError);
  }
  expect(requests).toHaveLength(1);
});
