import { readFileSync } from 'node:fs';
import { Tokenizer as Library } from '@huggingface/tokenizers';
import { buildTokenizer, loadTokenizer, maskableWords, packRows } from '@parlance/models/internal';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkpoint, expected } from './checkpoints.js';

const seeded = { seed: 1, numRuns: 300 };
const fragments = [
  ' ',
  ' ',
  '  ',
  '\t',
  '\u00a0',
  '\u0085',
  '\ufeff',
  '\u0301',
  "'s",
  'you',
  'Know',
  '<mask>',
  '[MASK]',
  '你好',
  'Привет',
  'ΟΣ',
  'مرحبا',
  '🙂',
];
const anyText = fc
  .array(fc.oneof(fc.constantFrom(...fragments), fc.string({ unit: 'grapheme', maxLength: 3 })), {
    maxLength: 12,
  })
  .map((parts) => parts.join(''));
const jsonOf = (name: string) => readFileSync(checkpoint(`${name}/tokenizer.json`), 'utf8');

describe.each(['sbert', 'cisr'])("%s's tokenizer", async (name) => {
  const tokenizer = await loadTokenizer(jsonOf(name));

  test("gives Python's ids", () => {
    expect(expected.documents.flat().map((text) => tokenizer.encode(text, 512))).toEqual(expected.ids[name]);
  });

  test('gives the same ids word by word as for the whole text, and truncates before the end token', () => {
    const library = new Library(JSON.parse(jsonOf(name)), {});
    const property = fc.property(anyText, fc.integer({ min: 3, max: 80 }), (text, limit) => {
      const whole: number[] = library.encode(text).ids;
      expect(tokenizer.encode(text, limit)).toEqual([
        ...whole.slice(0, -1).slice(0, limit - 1),
        whole.at(-1),
      ]);
    });
    fc.assert(property, seeded);
  });

  test('masks whole words, whatever their case, and keeps punctuation', async () => {
    const masking = await loadTokenizer(jsonOf(name), ['you', "don't", '你']);
    const mask = name === 'sbert' ? '[MASK]' : '<mask>';
    expect(masking.encode('You don’t like Привет-42, 你好?', 99)).toEqual(
      tokenizer.encode(`You don’t ${mask} ${mask}-${mask}, 你${mask}?`, 99),
    );
  });
});

test('words are listed for masking in one form', () => {
  expect(maskableWords('Uh-huh, I DON’T. Cafe\u0301 你好')).toEqual([
    'uh',
    'huh',
    'i',
    "don't",
    'café',
    '你',
    '好',
  ]);
});

describe('a tokenizer built from a corpus', async () => {
  const documents = ['a', 'b', 'c'].map((speaker) => ({
    speaker,
    utterances: ['you know привет', speaker === 'a' ? 'zbigniew' : 'well'],
  }));
  const { tokenizerJson, vocabularySize } = await buildTokenizer(documents, { size: 400, minSpeakers: 2 });
  const tokenizer = await loadTokenizer(tokenizerJson);

  test('has one token for a shared word, and none for a word of one speaker', () => {
    expect(tokenizer.encode('you know привет well', 99)).toHaveLength(6);
    expect(tokenizerJson).not.toContain('zb');
  });

  test('loses no text in any script', () => {
    const library = new Library(JSON.parse(tokenizerJson), {});
    const property = fc.property(
      anyText.filter((text) => !text.includes('<mask>')),
      (text) => {
        const ids = tokenizer.encode(`x${text}`, 4096);
        expect(Math.max(...ids)).toBeLessThan(vocabularySize);
        expect(library.decode(ids.slice(1, -1), { clean_up_tokenization_spaces: false })).toBe(
          ` x${text}`.normalize('NFC'),
        );
      },
    );
    fc.assert(property, seeded);
  });

  test('can mask', async () => {
    const masking = await loadTokenizer(tokenizerJson, ['you']);
    expect(
      masking
        .encode('you zbigniew', 99)
        .slice(1, -1)
        .map((id) => masking.textOf(id)),
    ).toEqual(['you', '<mask>']);
  });
});

test('packed rows hold each sequence whole, in one row, with its own positions', () => {
  const anySequences = fc.array(fc.array(fc.nat(99), { minLength: 1, maxLength: 8 }), { maxLength: 30 });
  const property = fc.property(anySequences, (sequences) => {
    const { ids, positions, segments } = packRows(sequences, 8);
    sequences.forEach((sequence, index) => {
      const places = [...segments.values.keys()].filter((place) => segments.values[place] === index);
      expect(places.map((place) => ids.values[place])).toEqual(sequence);
      expect(places.map((place) => positions.values[place])).toEqual([...sequence.keys()]);
      expect(new Set(places.map((place) => place >> 3)).size).toBe(1);
    });
    // At most one row is half empty, or two could have been joined.
    expect(ids.shape[0]).toBeLessThanOrEqual(sequences.flat().length / 4 + 1);
  });
  fc.assert(property, { ...seeded, numRuns: 100 });
});
