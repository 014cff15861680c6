import { expect, test } from 'vitest';
import { scratchFolder } from '../testing/index.js';
import { fuzz } from './fuzz.js';

const folder = scratchFolder();

test('a damaged file of any format gives a corpus or a clear error', async () => {
  // The time is generous: it only catches hangs.
  const { read, refused, failures } = await fuzz({
    seed: 0,
    cases: 270,
    folder,
    seconds: 60,
    megabytes: 512,
  });
  expect(failures).toEqual([]);
  expect(Math.min(read, refused)).toBeGreaterThan(50);
});
