// What users stored with release 0.1.0 opens, scores as it did, and resumes. write-fixtures.ts made the files.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { openCorpus, readScores, readTrials } from '@parlance/data';
import { openOnnxSession } from '@parlance/engine';
import { exportOnnx, loadModel, readModel, scoreTrials } from '@parlance/models';
import { readMetrics, readRun } from '@parlance/tracking';
import { loadRecipe, pluginEncoderLoader, train } from '@parlance/train';
import { tableFromIPC } from 'apache-arrow';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { cliJson, scratchFolder } from '../testing/index.js';
import { FIXTURES, JSON_COMMANDS, PLACEHOLDER, copyRelocated } from './fixtures.js';
import { fieldsOf } from './flag-breaks.js';
import { DROPOUT_RUNS, PLAIN_RUNS } from './recipes.js';

const folder = scratchFolder();
const at = (...names: string[]) => join(folder, ...names);
const json = (name: string) => JSON.parse(readFileSync(join(FIXTURES, name), 'utf8'));
/** Another processor may round differently. */
const near = (value: number) => expect.closeTo(value, 3);
const encoderLoaders = { plugin: pluginEncoderLoader([at('plugin.js')]) };

copyRelocated(FIXTURES, folder, PLACEHOLDER, folder);
const corpora = {
  'calls.arrow': await openCorpus(at('calls.arrow')),
  'hosted.arrow': await openCorpus(at('hosted.arrow')),
};
const calls = corpora['calls.arrow'];
beforeAll(() => void vi.stubEnv('MLFLOW_TRACKING_URI', ''));
afterAll(() => Promise.all(Object.values(corpora).map((corpus) => corpus.close())));

test.each(Object.entries(corpora))('%s has the same hash, labels and text', async (name, corpus) => {
  expect(corpus.hash()).toBe(json('api/hashes.json')[name]);
  const rows = tableFromIPC(readFileSync(at(name))).toArray();
  expect(await corpus.read([...rows.keys()])).toMatchObject(
    rows.map(({ id, speaker, topic, utterances }) => ({ id, speaker, topic, utterances: [...utterances] })),
  );
});

test.each(readdirSync(at('models')))('the %s model gives the same scores and ratios', async (name) => {
  const model = await loadModel(at('models', name), { threads: 1, encoderLoaders });
  const scored = await scoreTrials(model, calls, await readTrials(at('trials.csv')));
  await model.dispose();
  const released = await readScores(at('scores', `${name}.csv`));
  expect(scored).toMatchObject(
    released.map(({ score, llr, probability, ...trial }) => ({
      ...trial,
      ...{ score: near(score), llr: near(llr!), probability: near(probability!) },
    })),
  );
});

test('stored vectors still go with their model: same fingerprint, same values', async () => {
  const stored = tableFromIPC(readFileSync(at('embeddings.arrow')));
  const model = await loadModel(at('models/adhominem'), { threads: 1 });
  expect(model.fingerprint).toBe(JSON.parse(stored.schema.metadata.get('parlance')!).model.fingerprint);
  const vectors = [];
  for await (const batch of model.embedCorpus(calls, calls.rowsIn('test'))) vectors.push(...batch.vectors);
  await model.dispose();
  expect(vectors.map((vector) => [...vector])).toEqual(
    stored.toArray().map(({ embedding }) => [...embedding].map(near)),
  );
});

test('a new export takes the inputs of a stored one, and gives the same vectors', async () => {
  const { inputs } = await exportOnnx(await readModel(at('models/adhominem')), at('new.onnx'));
  const feeds = inputs.map(({ name, type, shape: named }) => {
    const shape = named.map((size) => (typeof size === 'number' ? size : 2));
    const values = new (type === 'int32' ? Int32Array : Float32Array)(shape.reduce((a, b) => a * b)).fill(1);
    return [name, { shape, values }];
  });
  const vectorFrom = async (name: string) => {
    const session = await openOnnxSession(readFileSync(at(name)), { threads: 1 });
    const { vector } = await session.run(Object.fromEntries(feeds), ['vector']);
    await session.dispose();
    return [...vector.values];
  };
  expect(await vectorFrom('new.onnx')).toEqual((await vectorFrom('adhominem.onnx')).map(near));
});

describe('runs', () => {
  const resume = async (name: string, out: string, corpus: keyof typeof corpora) =>
    train(await loadRecipe(at('recipes', `${name}.yaml`)), {
      ...{ corpus: corpora[corpus], out, resume: true, threads: 1, encoderLoaders },
    });

  test('a finished one is read, and is not trained again', async () => {
    const { summary } = json('finished/run.json');
    expect(await readRun(at('finished'))).toMatchObject({ status: 'finished', summary });
    expect((await resume('finished', at('finished'), 'hosted.arrow')).metrics).toEqual(summary);
  });

  /** The metrics of the step after the pause, here and in the release's unbroken run. */
  async function secondStep(name: string, corpus: string) {
    const out = at('paused', name);
    const [before] = await readMetrics(out);
    expect((await resume(name, out, corpus as keyof typeof corpora)).status).toBe('finished');
    const metrics = await readMetrics(out);
    expect(metrics[0]).toEqual(before);
    const lines = readFileSync(at('unbroken', `${name}.jsonl`), 'utf8')
      .trim()
      .split('\n');
    const [resumed, unbroken] = [metrics, lines.map((line) => JSON.parse(line))].map(
      (rows) => rows.find(({ step }) => step === 2).values,
    );
    return { resumed, unbroken };
  }
  const nearOnly = (values: Record<string, number>, pattern: RegExp) => {
    const keys = Object.keys(values).filter((key) => pattern.test(key));
    expect(keys.length).toBeGreaterThan(0);
    return Object.fromEntries(keys.map((key) => [key, near(values[key])]));
  };

  test.each(Object.entries(PLAIN_RUNS))(
    'a paused %s goes on with the batches and losses it would have had',
    async (name, { corpus }) => {
      const { resumed, unbroken } = await secondStep(name, corpus);
      expect(unbroken).toHaveProperty(['train/loss']);
      expect(resumed).toMatchObject(nearOnly(unbroken, /^(train|sampler)\//));
    },
  );

  test.each(Object.entries(DROPOUT_RUNS))(
    'a paused %s with dropout goes on to the end, with the batches it would have had',
    async (name, { corpus }) => {
      const { resumed, unbroken } = await secondStep(name, corpus);
      expect(resumed).toMatchObject(nearOnly(unbroken, /^sampler\/|^train\/learning/));
      expect(resumed['train/loss']).toBeGreaterThan(0);
      expect(await readModel(at('paused', name))).toMatchObject({ encoder: { kind: name } });
    },
  );
});

test('a half-done sweep keeps its results and does the rest', async () => {
  const { trials } = await cliJson<{ trials: { state: string; scores: number[] }[] }>(
    ['sweep', 'sweep.yaml', '--out=sweep', '--threads=1'],
    { cwd: folder },
  );
  expect(trials[0].scores[0]).toBe(json('sweep/results/trial-000.json').scores[0]);
  expect(trials.map(({ state }) => state).sort()).toEqual(['finished', 'halted']);
});

test('a benchmark continues in its folder, with the same results', async () => {
  const { metrics } = await cliJson(['benchmark', 'benchmark.yaml', '--out=benchmark'], { cwd: folder });
  const released = Object.entries<number>(json('benchmark/run.json').summary);
  expect(released.length).toBeGreaterThan(0);
  expect(metrics).toMatchObject(Object.fromEntries(released.map(([key, value]) => [key, near(value)])));
});

test.each(JSON_COMMANDS)('%s --json has every field that it had', async (line) => {
  const fields = fieldsOf(await cliJson(line.split(' '), { cwd: folder }));
  expect(json('api/outputs.json')[line].filter((field: string) => !fields.includes(field))).toEqual([]);
});
