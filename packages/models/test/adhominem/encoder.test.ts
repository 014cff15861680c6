import { sum } from '@parlance/core';
import { openModel } from '@parlance/models';
import { loadEncoder, tokeniseUtterance } from '@parlance/models/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expected, largestGap } from '../transformer/checkpoints.js';
import { untrainedAdhominem } from './untrained.js';

const model = await openModel(untrainedAdhominem(), { threads: 1 });

test.each([
  ['Uh-huh, I don’t know!!!', ['Uh', '-', 'huh', ',', 'I', "don't", 'know', '!!']],
  ['sooooo... Привет नमस्ते 你好🙂', ['sooo', '..', 'Привет', 'नमस्ते', '你', '好', '🙂']],
])('the tokens of "%s"', (text, tokens) => {
  expect(tokeniseUtterance(text)).toEqual(tokens);
});

test('tokens lose nothing but spaces and long repeats, in any script', () => {
  const squeezed = (text: string) =>
    text
      .replace(/\s/gu, '')
      .replace(/[‘’]/g, "'")
      .replace(/(.)\1+/gu, '$1');
  const property = fc.property(fc.string({ unit: 'grapheme', maxLength: 30 }), (text) => {
    expect(squeezed(tokeniseUtterance(text).join(''))).toBe(squeezed(text.normalize('NFC')));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a vector does not depend on the other documents', async () => {
  const documents = [...expected.documents, []];
  const alone = await Promise.all(documents.map(async (document) => (await model.embed([document]))[0]));
  expect(largestGap(await model.embed(documents), alone)).toBeLessThan(1e-6);
  expect(largestGap([alone[0]], [alone[1]])).toBeGreaterThan(1e-3);
});

test('attention covers each token and sums to 1', async () => {
  const [document] = expected.documents;
  const attention = (await model.attention(document))!;
  expect(attention.map((tokens) => tokens.map(({ text }) => text))).toEqual(document.map(tokeniseUtterance));
  expect(attention.flat().every(({ weight }) => weight > 0)).toBe(true);
  expect(sum(attention.flat().map(({ weight }) => weight))).toBeCloseTo(1, 6);
});

test('the words past the last window are counted and warned of, and readWindows moves that limit', async () => {
  const open = (settings: object) => {
    const { encoder } = untrainedAdhominem();
    return loadEncoder(
      { ...encoder!, settings: { ...encoder!.settings, maxWindows: 3, ...settings } },
      { threads: 1 },
    );
  };
  // Three windows of 5 tokens, 4 apart, hold 13.
  const [text, otherEnd] = ['so', 'you'].map((last) => ({ utterances: [`${'know '.repeat(19)}${last}`] }));
  for (const [settings, unread] of [
    [{}, 7],
    [{ readWindows: 9 }, 0],
  ] as const) {
    const encoder = await open(settings);
    const warnings: string[] = [];
    const [one, other] = await encoder.embed([text, otherEnd], {
      onWarning: (message) => warnings.push(message),
    });
    expect(encoder.unreadWords!(text)).toBe(unread);
    expect([warnings.length, largestGap([one], [other]) < 1e-7]).toEqual(unread ? [1, true] : [0, false]);
  }
});

test('weights that do not fit the settings are refused', async () => {
  const stored = untrainedAdhominem();
  stored.encoder!.settings = { ...stored.encoder!.settings, wordHidden: 7 };
  await expect(openModel(stored)).rejects.toThrow('"word.forward.kernel" has shape');
});
