// Checksums of Arrow files, and Arrow files as other programs write them.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, Random, range } from '@parlance/core';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { PYTHON, TEST_DATA, scratchFolder } from '../../../tools/testing/index.js';
import { refuseDamagedArrow } from '../src/corpus/arrow-file.js';
import { copyWithSplits, ingest, openCorpus, writeCorpus, writeEmbeddings } from '../src/index.js';
import { ingestPaths } from './ingesting.js';

const folder = scratchFolder();
const at = (name) => join(folder, name);
const random = new Random(0);
const WORDS = ['so', 'the', 'kiln', 'café', 'was', 'cold', '窯', 'again', 'you', 'know', '🙂'];
// Long enough for several LZ4 blocks, with utterances on both sides of the 12 bytes that a view holds itself.
const documents = range(150).map((row) => ({
  id: `d${row}`,
  speaker: `speaker ${row % 20}`,
  ...(row % 3 > 0 && { topic: `topic ${row % 7}` }),
  utterances: range(1 + random.below(60)).map(() =>
    range(1 + random.below(20))
      .map(() => random.pick(WORDS))
      .join(' '),
  ),
}));
await writeCorpus(at('corpus.arrow'), documents);

async function readAll(path) {
  const corpus = await openCorpus(path);
  return corpus.read([...corpus.entries.keys()]).finally(() => corpus.close());
}

test('a corpus with bytes overwritten anywhere is refused, or gives the same documents', async () => {
  await writeCorpus(at('small.arrow'), documents.slice(0, 3));
  const [whole, expected] = [readFileSync(at('small.arrow')), await readAll(at('small.arrow'))];
  const start = fc.oneof(
    fc.nat(whole.length - 1),
    fc.integer({ min: whole.length - 80, max: whole.length - 1 }),
  );
  const property = fc.asyncProperty(
    start,
    fc.nat(2000),
    fc.constantFrom(0, 65, 255),
    async (from, more, byte) => {
      writeFileSync(
        at('hit.arrow'),
        Buffer.from(whole).fill(byte, from, Math.min(from + more + 1, whole.length)),
      );
      const result = await readAll(at('hit.arrow')).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(InputError);
      else expect(result).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('damage is not copied into a new file, and embeddings carry a checksum too', async () => {
  const damage = (name) => {
    const bytes = readFileSync(at(name));
    writeFileSync(at('hit.arrow'), bytes.fill(0, bytes.length >> 1, (bytes.length >> 1) + 64));
    return at('hit.arrow');
  };
  const splits = documents.map(() => 'train');
  await expect(ingest([damage('corpus.arrow')], at('copy.arrow'))).rejects.toThrow('checksum');
  await expect(copyWithSplits(damage('corpus.arrow'), at('copy.arrow'), splits)).rejects.toThrow('checksum');

  await copyWithSplits(at('corpus.arrow'), at('copy.arrow'), splits);
  await expect(openCorpus(damage('copy.arrow'))).rejects.toThrow('checksum');
  const corpus = await openCorpus(at('copy.arrow'));
  const batches = [{ ids: ['d0'], vectors: [new Float32Array(4000).fill(1)] }];
  await writeEmbeddings(at('vectors.arrow'), batches, { corpus, dimension: 4000, model: {} });
  await corpus.close();
  await refuseDamagedArrow(at('vectors.arrow'));
  await expect(refuseDamagedArrow(damage('vectors.arrow'))).rejects.toThrow('checksum');
});

describe.skipIf(!PYTHON)('a corpus that pyarrow or Polars read and wrote again', () => {
  beforeAll(() => {
    mkdirSync(at('twins'));
    execFileSync(PYTHON, ['tools/reference/arrow_twins.py', at('corpus.arrow'), at('twins')]);
  });

  test('gives the same documents, with each compression and layout of strings', async () => {
    const names = readdirSync(at('twins'));
    expect(names).toHaveLength(27);
    for (const name of names) {
      expect((await ingestPaths([at(`twins/${name}`)])).documents, name).toEqual(documents);
    }
  });

  test('is never called damaged', async () => {
    expect(await readAll(at('edited.arrow'))).toEqual(
      documents.map((document) => ({ ...document, speaker: document.speaker.toUpperCase() })),
    );
    for (const name of readdirSync(at('twins'))) {
      const result = await readAll(at(`twins/${name}`)).catch((error) => error);
      if (result instanceof Error)
        expect(result.message, name).toMatch(/not a Parlance corpus.*parlance ingest/);
      else expect(result, name).toEqual(documents);
    }
  });
});

test.skipIf(!TEST_DATA)('real files from Polars agree, whatever their compression', async () => {
  const read = async (name) =>
    (await ingestPaths([join(TEST_DATA, `inputs/polars-${name}.arrow`)])).documents;
  const expected = await read('zstd');
  expect([expected.length, new Set(expected.map(({ speaker }) => speaker)).size]).toEqual([151, 20]);
  for (const name of ['lz4', 'lz4-oldest']) expect(await read(name)).toEqual(expected);
});
