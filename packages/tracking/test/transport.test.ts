// What a real server cannot be made to do on demand, against a scripted one.
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { ArtifactFolder, Transport } from '@parlance/core/mlflow';
import fc from 'fast-check';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { mlflowSettings, openRun, readRun, syncRuns } from '../src/index.js';
import { MlflowClient } from '../src/mlflow/client.js';
import { legalKey, splitIntoBatches } from '../src/mlflow/limits.js';

const root = scratchFolder();
afterEach(() => vi.unstubAllEnvs());

async function scripted(answer, env = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    request.resume();
    const reply = (status, body, headers = {}) =>
      response.writeHead(status, headers).end(JSON.stringify(body));
    answer(reply, requests.length, request);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const uri = `http://127.0.0.1:${server.address().port}`;
  const quick = { MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR: '0', MLFLOW_HTTP_REQUEST_BACKOFF_JITTER: '0' };
  return {
    uri,
    server,
    requests,
    transport: new Transport(mlflowSettings({ MLFLOW_TRACKING_URI: uri, ...quick, ...env })),
  };
}

test.each([
  [{ MLFLOW_TRACKING_TOKEN: 't0k' }, 'Bearer t0k'],
  [
    { MLFLOW_TRACKING_TOKEN: 't0k', MLFLOW_TRACKING_USERNAME: 'a', MLFLOW_TRACKING_PASSWORD: 'b' },
    'Basic YTpi',
  ],
  [{}, undefined],
])('authenticates with %o', async (env, header) => {
  const { transport, requests } = await scripted((reply) => reply(200, {}), env);
  await transport.get('runs/get', {});
  expect(requests[0].headers.authorization).toBe(header);
});

test('credentials in the address are used, and kept out of what is shown and stored', () => {
  expect(mlflowSettings({ MLFLOW_TRACKING_URI: 'https://a:b%40@mlflow.example/team/' })).toMatchObject({
    server: 'https://mlflow.example/team',
    authorization: `Basic ${btoa('a:b@')}`,
  });
});

test('credentials do not follow an artifact address to another host', async () => {
  const { transport } = await scripted(() => {}, { MLFLOW_TRACKING_TOKEN: 't0k' });
  const other = await scripted((reply) => reply(200, {}));
  await transport.upload(`${other.uri}/file`, 'package.json');
  expect(other.requests[0].headers.authorization).toBeUndefined();
});

test.each(['./mlruns', 'sqlite:///mlflow.db', 'localhost:5000'])('%s is not a server', (uri) => {
  expect(() => mlflowSettings({ MLFLOW_TRACKING_URI: uri })).toThrow('must be the address of a server');
});

test('retries passing faults up to the limit, and no others', async () => {
  const flaky = await scripted((reply, n) => reply([429, 503, 500][n - 1] ?? 200, { n }));
  expect(await flaky.transport.post('x', {})).toEqual({ n: 4 });
  const broken = await scripted((reply) => reply(502), { MLFLOW_HTTP_REQUEST_MAX_RETRIES: '2' });
  await expect(broken.transport.post('x', {})).rejects.toThrow('answered 502');
  expect(broken.requests).toHaveLength(3);
  const locked = await scripted((reply) => reply(401));
  await expect(locked.transport.post('x', {})).rejects.toThrow('Check MLFLOW_TRACKING_TOKEN');
  expect(locked.requests).toHaveLength(1);
});

test.each([
  [{}, 'Trying again in 4 s'],
  [{ 'retry-after': '90' }, 'Trying again in 90 s'],
])('backs off, or waits as told by %o', async (headers, expected) => {
  const { transport } = await scripted((reply) => reply(503, {}, headers), {
    MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR: '2',
  });
  const abort = new AbortController();
  const onWarning = vi.fn(() => abort.abort());
  await expect(
    new Transport(transport.settings, { signal: abort.signal, onWarning }).post('x', {}),
  ).rejects.toThrow();
  expect(onWarning).toHaveBeenCalledWith(expect.stringContaining(expected));
});

test('gives up on a silent server', async () => {
  const { transport } = await scripted(() => {}, { MLFLOW_HTTP_REQUEST_TIMEOUT: '0.05' });
  await expect(transport.get('x', {})).rejects.toThrow('no answer in 0.05 s');
});

test('reaches a server that closed its idle connections while this process was computing', async () => {
  const { server, transport } = await scripted((reply, n) => reply(200, { n }));
  await transport.get('x', {});
  await setImmediate();
  server.closeIdleConnections();
  expect(await new Transport(transport.settings).get('x', {})).toEqual({ n: 2 });
});

test('a create whose answer was lost is found, not repeated', async () => {
  const made = [];
  const { transport } = await scripted((reply, _, request) => {
    if (request.url.endsWith('search')) return reply(200, { runs: made });
    made.push({ info: { run_id: `run${made.length}` } });
    request.socket.destroy();
  });
  const run = { id: 'x', name: 'x', startedAt: new Date().toISOString() };
  expect(await new MlflowClient(transport).findOrCreateRun('1', run)).toEqual({ run_id: 'run0' });
  expect(made).toHaveLength(1);
});

test('a run finishes, with one warning, although its server hangs', async () => {
  vi.stubEnv('MLFLOW_TRACKING_URI', (await scripted(() => {})).uri);
  const onWarning = vi.fn();
  const run = await openRun(join(root, 'hung'), { recipe: {}, seed: 0, corpusHash: 'a', onWarning });
  await run.finish({});
  expect((await readRun(run.folder)).status).toBe('finished');
  expect(onWarning.mock.calls).toEqual([[expect.stringContaining('parlance runs sync')]]);
});

test('a store that Parlance cannot write leaves the model unregistered, says so, and registers it once it is there', async () => {
  const run = await openRun(join(root, 'cloud'), {
    recipe: {},
    seed: 0,
    corpusHash: 'a',
    register: 'voices',
  });
  mkdirSync(run.modelFolder);
  writeFileSync(join(run.modelFolder, 'model.json'), '{}');
  await run.finish({});
  const info = {
    run_id: 'r1',
    experiment_id: '1',
    artifact_uri: 's3://bucket/r1',
    lifecycle_stage: 'active',
  };
  let files = [];
  const registry = await scripted((reply) => reply(200, { model_version: { version: '4' } }));
  const { transport, requests } = await scripted(
    (reply) =>
      reply(200, { experiment: { experiment_id: '1', lifecycle_stage: 'active' }, run: { info }, files }),
    { MLFLOW_REGISTRY_URI: registry.uri },
  );
  const sync = async () => (await syncRuns([run.folder], transport.settings))[0];
  expect((await sync()).problem).toMatch(/s3:.*NOT registered as "voices".*log-artifacts .* --run-id r1/);
  expect(registry.requests).toEqual([]);

  files = readdirSync(run.modelFolder).map((name) => ({
    path: `model/${name}`,
    file_size: statSync(join(run.modelFolder, name)).size,
  }));
  expect(await sync()).toMatchObject({ modelVersion: '4' });
  // MLFLOW_REGISTRY_URI takes the registry's calls, and only those.
  expect(registry.requests.at(-1).url).toContain('model-versions/create');
  expect(requests.filter(({ url }) => /model-versions|registered-models/.test(url))).toEqual([]);
});

test('a store that only the server can read is read through it, and no name leaves the folder', async () => {
  let names = ['model/model.json', 'model/../../outside'];
  const { transport } = await scripted((reply, _, { url }) =>
    reply(200, url.startsWith('/get-artifact') ? url : { files: names.map((path) => ({ path })) }),
  );
  const folder = new ArtifactFolder(transport, 's3://bucket/r1/model', { runId: 'r1', path: 'model' });
  expect((await folder.list()).map(({ path }) => path)).toEqual(['model.json', 'outside']);
  await folder.download('model.json', join(root, 'fetched'));
  expect(readFileSync(join(root, 'fetched'), 'utf8')).toBe(
    '"/get-artifact?run_id=r1&path=model%2Fmodel.json"',
  );
  names = ['model/..'];
  await expect(folder.list()).rejects.toThrow('a name that no file may have');
});

test('any two keys become two legal keys', () => {
  const key = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'./a%'), maxLength: 300, size: 'max' }),
  );
  fc.assert(
    fc.property(key, key, (a, b) => {
      expect(legalKey(a)).toMatch(/^[\p{L}\p{N}_./ -]{1,250}$/u);
      expect(legalKey(a)).not.toMatch(/^[./]|\/[./]|\/$/);
      expect(legalKey(a) === legalKey(b)).toBe(a === b);
    }),
    { seed: 1 },
  );
  expect(['dev/auc', 'c@1'].map(legalKey)).toEqual(['dev/auc', 'c_at_1']);
});

test('batches respect both the count and the size', () => {
  expect(splitIntoBatches('metrics', Array(2001).fill({})).map((batch) => batch.length)).toEqual([
    1000, 1000, 1,
  ]);
  const large = Array(100).fill({ value: '語'.repeat(6000) });
  expect(splitIntoBatches('params', large).map((batch) => batch.length)).toEqual([54, 46]);
});
