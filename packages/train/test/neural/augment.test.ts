import { Random, range } from '@parlance/core';
import { spokenWords } from '@parlance/data';
import { expect, test } from 'vitest';
import { augmentSchema, augmented } from '../../src/neural/augment.js';
import { documents, fitTiny, trainingCorpus } from './tiny.js';

const text = {
  utterances: range(20).map((line) =>
    range(10)
      .map((place) => `w${10 * line + place}`)
      .join(' '),
  ),
};

/** The texts that an encoder is given for 200 draws of `text`. */
function seen(settings, normalisation?) {
  const prepare = augmented((transcripts) => transcripts, augmentSchema.parse(settings), normalisation);
  expect(prepare([text])).toEqual([text]);
  const draw = () => ({ each: range(200).map((index) => new Random(1, index)) });
  const texts = range(200).map(() => text);
  expect(prepare(texts, draw())).toEqual(prepare(texts, draw()));
  return prepare(texts, draw());
}

test('a crop is a stretch of the text, of any length from the least up, for the given share of texts', () => {
  const crops = seen({ crop: 0.5, minWords: 10 })
    .filter((each) => each !== text)
    .map(({ utterances }) => spokenWords(utterances));
  expect(Math.abs(crops.length - 100)).toBeLessThan(20);
  for (const words of crops) expect(text.utterances.join(' ')).toContain(words.join(' '));
  const lengths = crops.map(({ length }) => length).sort((a, b) => a - b);
  expect([lengths[0] >= 10, lengths[0] < 13, lengths.at(-1) > 160]).toEqual([true, true, true]);
  expect(new Set(crops.map(([first]) => first)).size).toBeGreaterThan(50);
});

test('a re-cut keeps the words, and is normalised as any text is', () => {
  const recut = seen({ relayout: 1 });
  for (const { utterances } of recut) expect(spokenWords(utterances)).toEqual(spokenWords(text.utterances));
  expect(new Set(recut.map(({ utterances }) => utterances[0])).size).toBe(6);
  expect(seen({ relayout: 1, layouts: ['sentences'] }, 'machine')[0]).toEqual(text);
});

test.each([
  ['halves of documents that are one paragraph', {}],
  ['crops and re-cuts', { 'training.augment': { crop: 0.5, minWords: 3, relayout: 0.5 } }],
])('LUAR trains on %s, whose first tokens start no whole utterance', async (_, set) => {
  // Each speaker has one document, and every one starts alike.
  const paragraphs = documents.slice(0, 8).map(({ id, utterances }) => ({
    id,
    speaker: id,
    utterances: [`${'so '.repeat(20)}${utterances.join(' ')}`],
  }));
  const options = { corpus: trainingCorpus(paragraphs), devTrials: [] };
  const { epochs } = await fitTiny(
    'luar',
    { ...set, 'training.epochs': 2, 'training.mode': 'eager' },
    options,
  );
  expect(epochs.map((epoch) => epoch['train/loss'])).toEqual([expect.any(Number), expect.any(Number)]);
});
