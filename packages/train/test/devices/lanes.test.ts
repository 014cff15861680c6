import { memoryCorpus } from '@parlance/data';
import { loadEngine } from '@parlance/engine';
import { describe, expect, test, vi } from 'vitest';
import { inventedCorpus } from '../../../../tools/testing/invented-corpus.js';
import { takeSteps } from './tiny-steps.js';

const { tf, binding } = await loadEngine({ threads: 2 });
const documents = inventedCorpus({ speakers: 16, calls: 2, utterances: 40 });
const large = {
  corpus: memoryCorpus(documents.map((document) => ({ ...document, split: 'train' }))),
  set: { 'sampler.speakers': 16, 'encoder.episodeLength': 32, 'encoder.episodeSize': 'fixed' },
};

/** Also counts the calls that ran in the lanes' own context. */
async function stepsIn(mode, { chunkSize, ...options } = large) {
  const calls = vi.spyOn(binding, 'executeInBackground');
  const training = { mode, precision: 'float32', chunkSize };
  const { results, state } = await takeSteps('luar', training, { threads: 2, steps: 2, ...options });
  const lanedCalls = calls.mock.calls.filter(([name]) => binding.contextOf(name) !== binding.context).length;
  calls.mockRestore();
  const moments = Object.entries(state).filter(([name]) => name.startsWith('firstMoments/'));
  return {
    lanedCalls,
    numbers: [...results.map(({ loss }) => loss), ...moments.flatMap(([, { values }]) => [...values])],
  };
}

describe("LUAR's step on two threads", () => {
  test.each([
    { chunkSize: undefined, lanedCalls: 2 },
    { chunkSize: 16, lanedCalls: 8 },
  ])(
    'gives the same in lanes as op by op, dropout included, with chunks of $chunkSize',
    async ({ chunkSize, lanedCalls }) => {
      const { numbers } = await stepsIn('eager');
      expect(await stepsIn('compiled', { ...large, chunkSize })).toEqual({
        lanedCalls,
        numbers: numbers.map((value) => expect.closeTo(value, 4)),
      });
    },
  );

  test('gives the same bits again, and leaks no tensor', async () => {
    const first = await stepsIn('compiled');
    const held = [tf.memory().numTensors, binding.getNumOfTensors()];
    expect(await stepsIn('compiled')).toEqual(first);
    expect([tf.memory().numTensors, binding.getNumOfTensors()]).toEqual(held);
  });

  test('has no lanes for a small batch', async () => {
    expect((await stepsIn('compiled', {})).lanedCalls).toBe(0);
  });
});
