// What XLA is given, under the flags that the engine sets for users. Only the dump is added.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { memoryCorpus } from '@parlance/data';
import { compile, loadEngine } from '@parlance/engine';
import { expect, test } from 'vitest';
import { TEST_DEVICE, scratchFolder } from '../../../../tools/testing/index.js';
import { inventedCorpus } from '../../../../tools/testing/invented-corpus.js';
import { NETWORKS, assembleTiny, takeSteps } from './tiny-steps.js';

const dumps = scratchFolder();
process.env.XLA_FLAGS = `--xla_dump_to=${dumps}`;

async function programsOf(work) {
  const before = readdirSync(dumps);
  await work();
  return readdirSync(dumps)
    .filter((name) => name.endsWith('before_optimizations.txt') && !before.includes(name))
    .map((name) => readFileSync(join(dumps, name), 'utf8'));
}

/** With deterministic ops, a GPU runs each of these as a loop with one turn for each index. */
const scattersIn = (programs) => programs.flatMap((text) => text.match(/^.*\bscatter\(.*$/gm) ?? []);

test.each(NETWORKS)('the XLA programs of the %s step have no scatter', async (network) => {
  const programs = await programsOf(() => takeSteps(network, { mode: 'xla' }, { device: TEST_DEVICE }));
  expect(programs.join()).toMatch(/\bgather\(/);
  expect(scattersIn(programs)).toEqual([]);
});

test('a scatter would be noticed', async () => {
  const engine = await loadEngine({ device: TEST_DEVICE, threads: 1 });
  const { tf, native } = engine;
  const body = ({ rows, values }) =>
    native([rows, values], ({ op, ints }, inputs) => [op('ScatterNd', [...inputs, ints([4])])])[0];
  const inputs = { rows: tf.tensor([[1], [1]], [2, 1], 'int32'), values: tf.ones([2]) };
  expect(scattersIn(await programsOf(() => compile(engine, body, { mode: 'xla' })(inputs)))).toHaveLength(1);
});

test.each(NETWORKS)('under XLA, %s meets at most 4 shapes', async (network) => {
  const documents = inventedCorpus({ speakers: 41, calls: 3, utterances: 8 });
  const corpus = memoryCorpus(
    documents.map((document, row) => {
      const utterances = document.utterances.slice(0, 1 + (row % 8)).map((text) => text.slice(0, 3 + row));
      return { ...document, utterances, split: 'train' };
    }),
  );
  const set = network === 'adhominem' ? { 'encoder.maxWindows': 20 } : {};
  const countShapes = async (mode) => {
    const { sampler, preparer, trainer } = await assembleTiny(
      network,
      { mode },
      { corpus, set, device: TEST_DEVICE },
    );
    trainer.dispose();
    const shapes = new Set();
    const batches = [0, 1, 2, 3].flatMap((epoch) => sampler.epoch(epoch).batches);
    for (const [step, batch] of batches.entries()) {
      const { chunks, targets } = await preparer.prepare(batch, step);
      for (const chunk of chunks)
        shapes.add(
          Object.values({ ...chunk, ...targets })
            .map(({ shape }) => shape)
            .join(' '),
        );
    }
    return shapes.size;
  };
  expect(await countShapes('compiled')).toBeGreaterThan(4);
  expect(await countShapes('xla')).toBeLessThanOrEqual(4);
});
