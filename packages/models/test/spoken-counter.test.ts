import { spokenWords } from '@parlance/data';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { styleCounter } from '../src/encoders/stylometric/counter.js';
import { SPOKEN_VIEWS, type SpokenView, spokenTerms } from '../src/encoders/stylometric/spoken-views.js';

const VIEWS = Object.keys(SPOKEN_VIEWS) as SpokenView[];
const functionWords = ['i', 'the', 'a', 'and'];
const termsOf = (view: SpokenView, utterances: string[]) =>
  spokenTerms(view, spokenWords(utterances), new Set(functionWords));

test('the counter finds the terms that are spelled out, text after text', () => {
  const word = fc.constantFrom(
    ...functionWords,
    ..."The then th it I'm an andes 42 Straße 你好 𝒳 ,".split(' '),
  );
  const text = fc.array(fc.array(word, { maxLength: 30, size: 'max' }).map((words) => words.join(' ')));
  const property = fc.property(text, fc.array(text, { minLength: 2 }), (known, texts) => {
    const terms = Object.fromEntries(VIEWS.map((view) => [view, [...new Set(termsOf(view, known))]]));
    const views = VIEWS.filter((view) => terms[view].length > 0);
    const { keys, count } = styleCounter({ layout: 'ignored', functionWords, terms });
    for (const utterances of [known, ...texts]) {
      const expected = new Map(keys.map((key) => [key, 0]));
      for (const key of views.flatMap((view) => termsOf(view, utterances).map((term) => `${view}:${term}`)))
        if (expected.has(key)) expected.set(key, expected.get(key) + 1);
      const { columns, counts, totals } = count(utterances);
      expect([...columns].map((column, entry) => [keys[column], counts[entry]])).toEqual(
        [...expected].filter(([, uses]) => uses > 0),
      );
      expect(totals).toEqual(views.map((view) => termsOf(view, utterances).length));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('restarts and recurrences have the terms that one finds by hand', () => {
  expect(termsOf('disfluencies', ['th the the then some something else'])).toEqual([
    'restart after 2',
    'word twice',
    'short word extended after 3',
    'fluent',
    'restart after 3',
    'fluent',
  ]);
  expect(termsOf('recurrences', ['a b a b'])).toEqual([
    ...['new word', 'new word', 'new pair', 'word again after 2', 'new pair', 'new triple'],
    ...['word again after 2', 'pair again after 2', 'new triple'],
  ]);
});
