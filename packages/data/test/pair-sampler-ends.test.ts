import { range } from '@parlance/core';
import { expect, test } from 'vitest';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import { memoryCorpus, pairSampler, pairSamplerSchema } from '../src/index.js';

test('balancing ends although a dissolved positive can only pair with itself again', () => {
  const corpus = memoryCorpus(inventedCorpus({ speakers: 20, utterances: 4 }));
  const settings = pairSamplerSchema.parse({ kind: 'pairs', pairs: 2 });
  const sampler = pairSampler(corpus, range(corpus.entries.length), settings, 0);
  for (const epoch of range(300)) {
    const { counts } = sampler.epoch(epoch);
    expect(counts.same_speaker_same_topic).toBe(counts.different_speaker_same_topic);
    expect(counts.same_speaker_different_topic).toBe(counts.different_speaker_different_topic);
  }
});
