import { makeVector } from 'apache-arrow';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { utteranceColumn } from '../src/corpus/utterance-column.js';
import { measureText } from '../src/text/measure.js';

test('any utterances are encoded whole, with the measures that they have as strings', () => {
  const utterance = fc.oneof(
    fc.string({ unit: 'binary-ascii' }),
    fc.string({ unit: fc.constantFrom(...'a b\té明😀') }),
  );
  fc.assert(
    fc.property(fc.array(fc.array(utterance)), (documents) => {
      const { column, measures } = utteranceColumn(documents);
      expect([...makeVector(column)]).toEqual(documents.flat());
      expect(measures).toEqual(documents.map(measureText));
    }),
    { seed: 0 },
  );
});
