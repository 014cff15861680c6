// link, enrol, identify and serve, through the real CLI and a real socket.
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { range } from '@parlance/core';
import { memoryCorpus, saveCorpus } from '@parlance/data';
import { openModel, saveModel } from '@parlance/models';
import { enrol, removePeople } from '@parlance/recognition';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cliJson, runCli, scratchFolder, startCli } from '../../../tools/testing/index.js';
import { newcomers as tested, people, peopleModel } from '../../../tools/testing/people-model.js';

const cwd = scratchFolder();
const at = (name) => join(cwd, name);
const json = (line) => cliJson(line.split(' '), { cwd });
const table = (name) =>
  readFileSync(at(name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));

const model = await openModel({ ...(await peopleModel()).stored, trimming: { skipUtterances: 1 } });
const staff = memoryCorpus(people.slice(0, 10).flatMap((own) => own.slice(0, 3)));
const [known, stranger] = [people[0][3], people[10][0]];
await saveModel(model.stored, at('model'));
await saveCorpus(at('staff.arrow'), staff);
await saveCorpus(at('queries.arrow'), memoryCorpus([known, stranger]));
await enrol(model, staff, at('served.arrow'));

test('link measures itself, and ingest takes its file', async () => {
  await saveCorpus(
    at('voices.arrow'),
    memoryCorpus(tested.map((voice) => ({ ...voice, speaker: undefined }))),
  );
  writeFileSync(
    at('truth.csv'),
    ['ID;Speaker', ...tested.map(({ id, speaker }) => `${id};${speaker}`)].join('\r\n'),
  );
  const { measures } = await json(
    'link --model model --corpus voices.arrow --out links.csv --report links.html --truth truth.csv',
  );
  expect(measures.adjustedRandIndex).toBeGreaterThan(0.8);
  expect(table('links.csv')[0]).toEqual(['id', 'person', 'probability', 'status', 'voices']);
  expect(readFileSync(at('links.html'), 'utf8')).toContain(table('links.csv')[1][1]);
  await json('ingest voices.arrow --speaker-map links.csv --out named.arrow');
  expect((await json('inspect named.arrow')).speakers).toBe(measures.foundPeople);
});

test('enrol, identify a corpus and a folder, and remove', async () => {
  expect(await json('enrol --model model --corpus staff.arrow --out gallery.arrow')).toMatchObject({
    people: 10,
    added: 30,
  });
  await json('identify --model model --gallery gallery.arrow --queries queries.arrow --out answers.csv');
  const [header, ...answers] = table('answers.csv');
  expect(header.slice(0, 3)).toEqual(['id', 'speaker', 'probability']);
  expect(answers.map((row) => row.slice(0, 2))).toEqual([
    [known.id, known.speaker],
    [stranger.id, ''],
  ]);

  mkdirSync(at('asked'));
  [known, stranger].forEach(({ utterances }, index) =>
    writeFileSync(at(`asked/${index}.txt`), utterances.join('\n')),
  );
  const byFile = await json('identify --model model --gallery gallery.arrow asked');
  expect(byFile.answers.map(({ speaker }) => speaker)).toEqual([known.speaker, null]);
  expect(await json(`enrol --gallery gallery.arrow --remove ${known.speaker}`)).toMatchObject({
    people: 9,
    removed: 3,
  });
});

test.each([
  ['identify --model model --queries queries.arrow', '--queries needs --gallery'],
  ['serve --model model --host 0.0.0.0', 'needs a token'],
  ['serve --model model --gallery staff.arrow --port 0', 'it is a corpus'],
])('%s is refused', async (line, message) => {
  const { code, stdout, stderr } = await runCli(line.split(' '), { cwd, env: { PARLANCE_TOKEN: undefined } });
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining(message)]);
});

async function serve(flags, token) {
  const { child, result } = startCli(`serve --model model --port 0 ${flags}`.split(' '), {
    cwd,
    env: { PARLANCE_TOKEN: token },
  });
  const [line] = await Promise.race([
    once(child.stdout, 'data'),
    result.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  const [url] = /http\S+/.exec(line);
  const post = async (route, body, headers = {}) => {
    const response = await fetch(`${url}/${route}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${token}`, ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  };
  const workers = () =>
    readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim().split(' ').map(Number);
  return { child, result, url, post, workers };
}

const pair = { left: known.utterances, right: people[0][0].utterances.join('\r\n') };

describe('serve', () => {
  let service;
  beforeAll(
    async () =>
      void (service = await serve(
        '--gallery served.arrow --workers 2 --max-queue 16 --max-bytes 500000',
        'a-token-for-the-tests',
      )),
  );
  afterAll(() => service.child.kill('SIGKILL'));

  test("gives the library's answers", async () => {
    const { llr } = await model.compare(known, people[0][0]);
    expect(await service.post('compare', pair)).toMatchObject({ status: 200, llr });
    const trimmed = {
      left: known.utterances.slice(1),
      right: people[0][0].utterances.slice(1),
      trimmed: true,
    };
    expect(await service.post('compare', trimmed)).toMatchObject({ llr });
    // JSON has no negative zero.
    expect((await service.post('embed', { texts: [known.utterances] })).vectors).toEqual([
      Array.from((await model.embed([known]))[0], (value) => value + 0),
    ]);
    expect(await service.post('identify', { text: known.utterances })).toMatchObject({
      speaker: known.speaker,
    });
    expect(await service.post('identify', { text: stranger.utterances })).toMatchObject({ speaker: null });
  });

  test('describes itself without a token', async () => {
    const get = async (route) => (await fetch(`${service.url}/${route}`)).json();
    expect(await get('health')).toMatchObject({
      status: 'ok',
      model: { dimension: model.dimension },
      gallery: { people: 10 },
    });
    const { paths } = await get('openapi.json');
    expect(Object.keys(paths).sort()).toEqual(['/compare', '/embed', '/health', '/identify']);
    const described = paths['/compare'].post.responses[200].content['application/json'].schema.properties;
    expect(['status', ...Object.keys(described)]).toEqual(
      expect.arrayContaining(Object.keys(await service.post('compare', pair))),
    );
  });

  test.each([
    [401, 'Bearer', pair, { authorization: 'Bearer wrong' }],
    [415, 'application/json', pair, { 'content-type': 'text/plain' }],
    [413, '500000 bytes', { ...pair, left: 'x'.repeat(500_000) }],
    [400, 'JSON', '{"left": '],
    [400, 'right', { left: 'well' }],
    [400, 'left/0', { ...pair, left: [1] }],
    [400, '"priors"', { ...pair, priors: 0.1 }],
    [400, 'no words', { ...pair, left: '' }],
  ])('refuses with %d: %s', async (status, message, body, headers) => {
    expect(await service.post('compare', body, headers)).toMatchObject({
      status,
      message: expect.stringContaining(message),
    });
  });

  const signal = (name) => service.workers().forEach((pid) => process.kill(pid, name));
  const long = { texts: [range(200).flatMap(() => known.utterances)] };

  test('long texts neither fill the queue nor take the last worker', async () => {
    // Stopped workers stand for slow ones. One long job runs, one may wait, and the third is refused.
    signal('SIGSTOP');
    const longOnes = range(3).map(() => service.post('embed', long));
    expect(await Promise.race(longOnes)).toMatchObject({ status: 503 });
    // So one worker is free, and 15 places are.
    const shortOnes = range(17).map(() => service.post('compare', pair));
    expect(await Promise.race(shortOnes)).toMatchObject({ status: 503 });
    signal('SIGCONT');
    const served = async (requests) =>
      (await Promise.all(requests)).filter(({ status }) => status === 200).length;
    expect([await served(longOnes), await served(shortOnes)]).toEqual([2, 16]);
  });

  test('forgets a person who is removed from its gallery', async () => {
    await removePeople(at('served.arrow'), [known.speaker]);
    const answers = await Promise.all(
      range(4).map(() => service.post('identify', { text: known.utterances })),
    );
    expect(answers.map(({ candidates }) => candidates.length)).toEqual([9, 9, 9, 9]);
    expect(JSON.stringify(answers)).not.toContain(`"${known.speaker}"`);
    expect(await (await fetch(`${service.url}/health`)).json()).toMatchObject({ gallery: { people: 9 } });
  });

  test('replaces a worker that dies', async () => {
    const [victim] = service.workers();
    process.kill(victim, 'SIGKILL');
    await expect
      .poll(() => service.workers().filter((pid) => pid !== victim).length, { timeout: 60_000 })
      .toBe(2);
    expect(await service.post('compare', pair)).toMatchObject({ status: 200 });
  });

  test('finishes what is in flight on SIGTERM, and has logged no text', async () => {
    signal('SIGSTOP');
    const requests = range(3).map(() => service.post('embed', long));
    await Promise.race(requests);
    service.child.kill('SIGTERM');
    await expect
      .poll(
        () =>
          fetch(`${service.url}/health`).then(
            ({ ok }) => ok,
            () => false,
          ),
        { timeout: 60_000 },
      )
      .toBe(false);
    signal('SIGCONT');
    expect((await Promise.all(requests)).map(({ status }) => status).sort()).toEqual([200, 200, 503]);
    expect(await service.result).toEqual({
      code: 0,
      stdout: `Listening on ${service.url}\n`,
      stderr: 'warning: A worker stopped. Starting another.\n',
    });
  });
});

test('without a token, serve answers only to localhost, and can stop with its parent', async () => {
  const { child, result, url, post } = await serve('--workers 1 --stop-with-stdin');
  try {
    expect(await post('identify', { text: 'well' })).toMatchObject({ status: 404 });
    const [response] = await once(
      request(`${url}/health`, { headers: { host: 'rebound.example' } }).end(),
      'response',
    );
    expect(response.resume().statusCode).toBe(403);
  } finally {
    child.stdin.end();
  }
  expect((await result).code).toBe(0);
});
