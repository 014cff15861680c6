import { chunks, range, sum } from '@parlance/core';
import { expect, test } from 'vitest';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import {
  memoryCorpus,
  pairSampler,
  pairSamplerSchema,
  speakerSampler,
  speakerSamplerSchema,
} from '../src/index.js';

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

const documents = inventedCorpus({ speakers: 60, utterances: 4 });
const rows = range(documents.length);
const pairsOf = (settings, from = documents) =>
  pairSampler(memoryCorpus(from), rows, pairSamplerSchema.parse({ kind: 'pairs', pairs: 8, ...settings }), 0);
const speakersOf = (settings) =>
  speakerSampler(
    memoryCorpus(documents),
    rows,
    speakerSamplerSchema.parse({ kind: 'speakers', speakers: 8, ...settings }),
    0,
  );

test('pairs are fresh in each epoch, repeatable, and use a document once', () => {
  const { batches } = pairsOf({}).epoch(3);
  expect(pairsOf({}).epoch(3).batches).toEqual(batches);
  expect(pairsOf({}).epoch(4).batches).not.toEqual(batches);
  const used = batches.flat().map(({ row, half }) => `${row} ${half}`);
  expect(new Set(used).size).toBe(used.length);
  expect(batches.every(({ length }) => length === 16)).toBe(true);
});

test('topic does not predict the label where no speaker repeats a topic', () => {
  const switchboard = documents.map((document, at) => ({
    ...document,
    topic: `round ${Math.floor(at / 60)}`,
  }));
  for (const halves of [true, false]) {
    const { counts } = pairsOf({ halves }, switchboard).epoch(0);
    expect(counts.same_speaker_same_topic).toBe(counts.different_speaker_same_topic);
    expect(counts.same_speaker_different_topic).toBe(counts.different_speaker_different_topic);
    expect(counts.same_speaker_same_topic > 0).toBe(halves);
  }
});

test('the probabilities steer the classes', () => {
  const total = (settings, name) =>
    sum(range(10).map((epoch) => pairsOf({ balance: false, ...settings }).epoch(epoch).counts[name]));
  const alike = (differentTopic) => total({ differentTopic }, 'same_speaker_same_topic');
  expect(alike(0)).toBeGreaterThan(20 * alike(1));
  expect(total({ sameTopic: 0 }, 'different_speaker_same_topic')).toBe(0);
  const name = 'same_speaker_different_topic';
  expect(total({ sameSpeaker: 0.8 }, name)).toBeGreaterThan(2 * total({ sameSpeaker: 0.2 }, name));
});

test('a batch of speakers has each once, in two conversations', () => {
  const { batches } = speakersOf({}).epoch(0);
  expect(batches.length).toBeGreaterThan(10);
  for (const batch of batches) {
    const pairs = chunks(
      batch.map(({ row }) => documents[row]),
      2,
    );
    expect(new Set(pairs.map(([{ speaker }]) => speaker)).size).toBe(8);
    expect(
      pairs.every(([one, other]) => one.speaker === other.speaker && one.conversation !== other.conversation),
    ).toBe(true);
  }
});

test('partners bring both sides of a conversation into a batch', () => {
  const whole = (partners) =>
    sum(
      speakersOf({ partners })
        .epoch(0)
        .batches.map(
          (batch) => batch.length - new Set(batch.map(({ row }) => documents[row].conversation)).size,
        ),
    );
  expect(whole(1)).toBeGreaterThan(3 * whole(0));
});

test('an impossible batch fails at once', () => {
  expect(() => speakersOf({ speakers: 61 })).toThrow(/Set sampler.speakers to 60 or less/);
  expect(speakersOf({ speakers: 61, allowFewer: true }).epoch(0).batches[0]).toHaveLength(120);
  expect(() => pairsOf({ pairs: 500 })).toThrow(/Set sampler.pairs/);
});
