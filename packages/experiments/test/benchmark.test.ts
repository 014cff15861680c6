import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@parlance/core';
import {
  type Document,
  assignSplits,
  memoryCorpus,
  readTrials,
  withSplits,
  writeCorpus,
} from '@parlance/data';
import { auc } from '@parlance/eval';
import { loadModel } from '@parlance/models';
import { loadRecipe, train } from '@parlance/train';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import { Cache } from '../src/benchmark/cache.js';
import { checkEntries } from '../src/benchmark/contender.js';
import { nounOverlap } from '../src/benchmark/speech/noun-overlap.js';
import { builtInBenchmarks, loadBenchmark, runBenchmark } from '../src/index.js';

const folder = scratchFolder();
const at = (...names: string[]) => join(folder, ...names);
const unsplit = memoryCorpus(inventedCorpus());
const corpus = withSplits(unsplit, assignSplits(unsplit));
let documents: Document[];

const CONFIG = `
kind: speech
title: <b>Calls</b>
data: calls.arrow
skipUtterances: 0
nounOverlap: false
statistics: { resamples: 20 }
head: { epochs: 2, units: 4 }
length: { utterances: [3], ends: 5 }
models:
  words: { label: '<i>words</i>', model: run, experiments: [length] }
`;

beforeAll(async () => {
  documents = await corpus.read(corpus.entries.map((_, row) => row));
  await writeCorpus(at('calls.arrow'), documents);
  await train(await loadRecipe('tfidf'), { corpus, out: at('run') });
  writeFileSync(at('config.yaml'), CONFIG);
});

const run = async (out: string, set: string[] = [], options = {}) =>
  runBenchmark(await loadBenchmark(at('config.yaml'), { set }), { out: at(out), ...options });

describe('a benchmark of a trained model', () => {
  test('cuts transcripts as a direct comparison of the cut texts does', async () => {
    await run('cuts');
    const { tables } = JSON.parse(readFileSync(at('cuts', 'results.json'), 'utf8')) as {
      tables: { name: string; columns: string[]; rows: { cells: { value: number }[] }[] }[];
    };
    const model = await loadModel(at('run'));
    const trials = (await readTrials(at('cuts', 'trials', 'test.csv'))).filter(
      ({ level }) => level === 'base',
    );
    const cases = [
      ['length-text-auc', 'base: 3', 0, 3],
      ['position-text-auc', 'base: first 5', 0, 5],
      ['position-text-auc', 'base: last 5', -5, undefined],
    ] as const;
    for (const [name, column, start, end] of cases) {
      const textOf = (id: string) => documents[corpus.rowOf(id)!].utterances.slice(start, end);
      const scores = await Promise.all(
        trials.map(async ({ left, right }) => (await model.compare(textOf(left), textOf(right))).score),
      );
      const { columns, rows } = tables.find((table) => table.name === name)!;
      expect(rows[0].cells[columns.indexOf(column)].value).toBeCloseTo(
        auc(
          scores,
          trials.map(({ same }) => same!),
        ),
        10,
      );
    }
    expect(readFileSync(at('cuts', 'report.html'), 'utf8')).not.toMatch(/<[bi]>/);
  });

  test('continues after an interruption, and ends as an unbroken one', async () => {
    const stop = new AbortController();
    let heads = 0;
    const onProgress = ({ task, done }: { task: string; done: number }) => {
      if (task.startsWith('fitting the head') && done === 1 && ++heads === 4) stop.abort();
    };
    await expect(run('broken', [], { signal: stop.signal, onProgress })).rejects.toThrow();
    expect(JSON.parse(readFileSync(at('broken', 'run.json'), 'utf8'))).toMatchObject({ status: 'stopped' });
    const resumed = await run('broken');
    expect(resumed.computed.heads).toBe(6 - 3);
    expect(resumed.metrics).toEqual((await run('cuts')).metrics);
  });

  test('a changed text needs --force, and is not answered from the cache', async () => {
    const set = [`data=${at('changing.arrow')}`, 'models.words.experiments=[pre-training]'];
    await writeCorpus(at('changing.arrow'), documents);
    const before = await run('changed', set);
    await writeCorpus(
      at('changing.arrow'),
      documents.map((document) => ({ ...document, utterances: document.utterances.slice(10) })),
    );
    await expect(run('changed', set)).rejects.toThrow('the corpus or its trials have changed');
    const after = await run('changed', set, { force: true });
    expect(after.metrics['words/text/base/auc']).not.toBe(before.metrics['words/text/base/auc']);
  });

  test('refuses a model that has seen the test speakers', async () => {
    const turned = { train: 'test', dev: 'dev', test: 'train' } as const;
    await writeCorpus(
      at('turned.arrow'),
      documents.map((document) => ({ ...document, split: turned[document.split!] })),
    );
    await expect(run('seen', [`data=${at('turned.arrow')}`])).rejects.toThrow(
      /trained or calibrated on \d+ of the test speakers/,
    );
  });

  test("never writes into somebody else's folder", async () => {
    mkdirSync(at('mine'));
    writeFileSync(at('mine', 'report.html'), 'mine');
    for (const out of ['mine', 'run'])
      await expect(run(out, [], { force: true })).rejects.toThrow('not even --force');
    expect(readFileSync(at('mine', 'report.html'), 'utf8')).toBe('mine');
  });
});

describe('configs', () => {
  test('every shipped one loads, with recipes that load', async () => {
    expect(builtInBenchmarks().sort()).toEqual(['fisher', 'pan', 'pan-open', 'swda']);
    for (const name of builtInBenchmarks()) await checkEntries((await loadBenchmark(name)).models);
  });

  test.each([
    [['lenght.ends=3'], 'lenght'],
    [['models.words.trainOn=ldc'], 'models.words.trainOn: there is no style "ldc"'],
    [['models.words.fineTune=refit'], 'refit needs a recipe'],
    [['models.My Model={recipe: tfidf}'], 'a name is a lower-case letter'],
    [['models.other={label: Other}'], 'models.other needs a "recipe" or a "model"'],
    [['models.other={recipe: tfidf, set: {encoder.unti: words}}'], /models\.other: .*unti/],
    [['models.words.model=nowhere'], 'models.words: nowhere does not exist'],
    [['data=null'], 'with --data'],
  ])('%s is refused before any work', async (set, message) => {
    const attempt = run('refused', set);
    await expect(attempt).rejects.toThrow(InputError);
    await expect(attempt).rejects.toThrow(message);
    expect(existsSync(at('refused', 'run.json'))).toBe(false);
  });

  test('an unknown config or model is answered with the known ones', async () => {
    await expect(loadBenchmark('fischer')).rejects.toThrow('fisher, ');
    await expect(loadBenchmark('pan', { only: ['ngram'] })).rejects.toThrow('It has ngrams, compression');
  });
});

test('noun overlap counts lemmas, and neither fillers nor noises', async () => {
  const texts = [
    'um the dogs were with a cat [laughter]',
    'um a dog was in the garden [laughter]',
    'yeah the engine is in the car',
  ];
  const three = memoryCorpus(texts.map((text, index) => ({ id: String(index), utterances: [text] })));
  const trials = [
    { level: 'base', left: '0', right: '1', same: true },
    { level: 'base', left: '0', right: '2', same: false },
  ] as const;
  expect(await nounOverlap(three, trials)).toEqual([{ level: 'base', positive: 100 / 3, negative: 0 }]);
});

test('two processes can add vectors to one cache', async () => {
  const cache = new Cache(at('shared'));
  const [one, other] = [await cache.vectors('model'), await cache.vectors('model')];
  one.set('a', Float32Array.of(1, 2));
  other.set('b', Float32Array.of(3, 4));
  await Promise.all([one.flush(), other.flush()]);
  const both = await cache.vectors('model');
  expect([both.get('a'), both.get('b')]).toEqual([Float32Array.of(1, 2), Float32Array.of(3, 4)]);
  expect((await cache.vectors('another model')).get('a')).toBeUndefined();
});
