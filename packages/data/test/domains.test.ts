import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { describeCorpus, memoryCorpus, openCorpus, writeCorpus } from '../src/index.js';

const folder = scratchFolder();

test('a domain is stored, counted and hashed', async () => {
  const documents = [
    { id: 'a', speaker: 'x', domain: 'calls', utterances: ['hi there'] },
    { id: 'b', speaker: 'x', topic: 't', utterances: ['ho there'] },
  ];
  const path = join(folder, 'corpus.arrow');
  await writeCorpus(path, documents);
  const corpus = await openCorpus(path);
  expect(await corpus.read([0, 1])).toEqual(documents);
  await corpus.close();
  expect(describeCorpus(corpus)).toMatchObject({
    domains: 1,
    byDomain: { calls: { documents: 1, speakers: 1, words: 2 } },
  });
  const unlabelled = memoryCorpus(documents.map((document) => ({ ...document, domain: undefined })));
  expect(corpus.hash()).not.toBe(unlabelled.hash());
});
