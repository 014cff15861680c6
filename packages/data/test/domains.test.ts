import { join } from 'node:path';
import { chunks, groupBy, range } from '@parlance/core';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../tools/testing/index.js';
import { inventedCorpus } from '../../../tools/testing/invented-corpus.js';
import {
  assignSplits,
  describeCorpus,
  joinCorpora,
  makeTrials,
  memoryCorpus,
  openCorpora,
  openCorpus,
  relayout,
  writeCorpus,
} from '../src/index.js';
import { findHiddenDomains, lastingSpeaker } from '../src/internal.js';
import { SAMPLERS } from './sampling.js';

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

// Both use the same ids, speakers and conversations.
const calls = inventedCorpus({ speakers: 60, utterances: 8 });
const meetings = inventedCorpus({ speakers: 20, calls: 3, utterances: 8, seed: 2 });
const named = (name, documents, trimming?) => ({ ...memoryCorpus(documents, trimming), name });
const joined = joinCorpora([named('a/calls.arrow', calls), named('meetings.arrow', meetings)]);
const entryOf = (id) => joined.entries[joined.rowOf(id)!];

describe('joined corpora', () => {
  test('keep ids, speakers and conversations apart, and rename only those that clash', async () => {
    expect(describeCorpus(joined)).toMatchObject({
      documents: 300,
      speakers: 80,
      conversations: 150,
      domains: 2,
    });
    const [meeting, call] = await joined.read([240, 0]);
    expect(meeting).toMatchObject({
      id: 'meetings/call0A',
      domain: 'meetings',
      utterances: meetings[0].utterances,
    });
    expect(call).toMatchObject({ id: 'calls/call0A', domain: 'calls', utterances: calls[0].utterances });
    expect(joined.entries[239]).toMatchObject({
      id: `calls/${calls[239].id}`,
      conversation: calls[239].conversation,
    });
    expect(joined.entries.map(lastingSpeaker)).toEqual([...calls, ...meetings].map(({ speaker }) => speaker));
  });

  test('keep a domain that they have, and within it a name is one person', () => {
    const shards = [calls, meetings].map((own) =>
      memoryCorpus(own.map((row) => ({ ...row, domain: 'radio' }))),
    );
    expect(describeCorpus(joinCorpora(shards))).toMatchObject({ documents: 300, speakers: 60, domains: 1 });
  });

  test('claim only the trimming that all have had, and remember where more was skipped', () => {
    const { trimming, entries } = joinCorpora([
      named('one', calls, { skipUtterances: 5, maskDigits: true, scriptedLines: ['a', 'b'] }),
      named('other', meetings, { skipUtterances: 1, scriptedLines: ['b'] }),
    ]);
    expect(trimming).toEqual({ skipUtterances: 1, scriptedLines: ['b'] });
    expect([entries[0].trimming?.skipUtterances, entries[240].trimming]).toEqual([5, undefined]);
  });

  test('files of one name are told apart by their folders, and one file twice is refused', async () => {
    const paths = ['x', 'y'].map((name) => join(folder, name, 'corpus.arrow'));
    await Promise.all([writeCorpus(paths[0], calls), writeCorpus(paths[1], meetings)]);
    const corpus = await openCorpora(paths);
    await corpus.close();
    expect(Object.keys(describeCorpus(corpus).byDomain)).toEqual(['x/corpus', 'y/corpus']);
    await expect(openCorpora([paths[0], paths[0]])).rejects.toThrow('the same corpus');
  });
});

test.each(['balanced', 'paper'] as const)('%s trials never pair one domain with another', (protocol) => {
  const trials = makeTrials(joined, { protocol });
  expect(trials.filter(({ left, right }) => entryOf(left).domain !== entryOf(right).domain)).toEqual([]);
  expect(new Set(trials.map(({ left }) => entryOf(left).domain)).size).toBe(2);
});

test('each domain is balanced by itself, and one without negatives gives no positives either', () => {
  const base = makeTrials(joined, { levels: ['base'] });
  const counts = groupBy(base, ({ left, same }) => `${entryOf(left).domain} ${same}`);
  expect(Object.fromEntries([...counts].map(([name, { length }]) => [name, length]))).toEqual({
    ...{ 'calls true': 360, 'calls false': 360, 'meetings true': 60, 'meetings false': 60 },
  });
  const warnings: string[] = [];
  const alone = meetings.filter(({ speaker }) => speaker === 'speaker0');
  const corpus = joinCorpora([named('calls', calls), named('diary', alone)]);
  const trials = makeTrials(corpus, { levels: ['base'], onWarning: (warning) => warnings.push(warning) });
  expect(trials).toHaveLength(720);
  expect(warnings).toEqual([expect.stringMatching(/domain "diary": there is only one speaker/)]);
});

test('every domain is in every split, and a name that two corpora share is in one', () => {
  const own = meetings.map((row, at) => ({
    ...row,
    speaker: at % 20 === 0 ? row.speaker : `m ${row.speaker}`,
  }));
  const tiny = calls
    .slice(0, 4)
    .map((row) => ({ ...row, speaker: `t ${row.speaker}`, utterances: [row.id] }));
  const corpus = joinCorpora([named('calls', calls), named('meetings', own), named('tiny', tiny)]);
  const warnings: string[] = [];
  const splits = assignSplits(corpus, { onWarning: (warning) => warnings.push(warning) });
  const splitsBy = (keyOf) =>
    new Map(
      [...groupBy(splits.keys(), (row) => keyOf(corpus.entries[row]))].map(([key, rows]) => [
        key,
        rows.map((row) => splits[row]),
      ]),
    );
  const byDomain = splitsBy(({ domain }) => domain);
  for (const domain of ['calls', 'meetings']) {
    const { length } = byDomain.get(domain)!.filter((split) => split === 'test');
    expect(Math.abs(length / byDomain.get(domain)!.length - 0.2)).toBeLessThan(0.08);
  }
  expect(new Set(byDomain.get('tiny'))).toEqual(new Set(['train']));
  expect(warnings).toEqual([expect.stringContaining('all are in train: tiny')]);
  expect([...splitsBy(lastingSpeaker).values()].every((own) => new Set(own).size === 1)).toBe(true);
});

describe.each(Object.entries(SAMPLERS))('the %s sampler', (_, samplerOf) => {
  const domainsOf = (corpus, batch) => [...new Set(batch.map(({ row }) => corpus.entries[row].domain))];

  test('draws each batch from one domain, and about as many from a small one as from a large one', () => {
    const batches = range(5).flatMap((epoch) => samplerOf(joined).epoch(epoch).batches);
    expect(new Set(batches.map((batch) => `${batch.length} ${domainsOf(joined, batch).length}`))).toEqual(
      new Set(['16 1']),
    );
    const small = batches.filter((batch) => domainsOf(joined, batch)[0] === 'meetings');
    expect(small.length / batches.length).toBeGreaterThan(0.4);
    expect(samplerOf(joined).epoch(2)).toEqual(samplerOf(joined).epoch(2));
  });

  test('fills the batches of a domain that is smaller than one, and does not repeat it without end', () => {
    const corpus = joinCorpora([
      named('calls', calls),
      named('tiny', inventedCorpus({ speakers: 4, calls: 3, seed: 3 })),
    ]);
    const tiny = samplerOf(corpus)
      .epoch(0)
      .batches.filter((batch) => domainsOf(corpus, batch).includes('tiny'));
    expect(tiny.map((batch) => [batch.length, domainsOf(corpus, batch).length])).toEqual(
      range(4).map(() => [16, 1]),
    );
  });

  test('if asked, takes the halves of a document without a speaker for one person', () => {
    const corpus = memoryCorpus(calls.map((row) => ({ ...row, speaker: undefined })));
    expect(() => samplerOf(corpus)).toThrow(/training data/);
    for (const batch of samplerOf(corpus, { unlabelled: true }).epoch(0).batches) {
      const positives = chunks(batch, 2).filter(([one, other]) => one.row === other.row);
      expect(positives.length).toBeGreaterThanOrEqual(4);
      expect(positives.every(([one, other]) => one.half && other.half && one.half !== other.half)).toBe(true);
      expect(new Set(batch.map(({ row }) => row)).size).toBeGreaterThanOrEqual(8);
    }
  });
});

describe('corpora that were ingested together', () => {
  const subtitled = meetings.map(({ id, speaker, conversation, utterances }) => ({
    ...{ id: `m ${id}`, speaker: `m ${speaker}`, conversation: `m ${conversation}` },
    utterances: relayout(utterances, 'sentences').map((line) => line.replace(/\b(um|uh) /g, 'er, ')),
  }));
  const find = (documents) => findHiddenDomains(memoryCorpus(documents), range(documents.length));

  test('are noticed, until they have domains', async () => {
    expect(await find([...calls, ...subtitled])).toEqual({
      examples: [expect.stringMatching(/^m /), expect.stringMatching(/^call/)],
      share: 0.2,
    });
    expect(await find([...calls, ...subtitled.map((row) => ({ ...row, domain: 'films' }))])).toBeUndefined();
  });

  test('are not seen in one corpus, or in two kinds of text by the same speakers', async () => {
    expect(await find(calls)).toBeUndefined();
    expect(
      await find([...calls, ...subtitled.map((row) => ({ ...row, speaker: row.speaker.slice(2) }))]),
    ).toBeUndefined();
  });
});
