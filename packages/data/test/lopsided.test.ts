// One host with far more documents than anyone else must not dominate anything.
import { groupBy, range } from '@parlance/core';
import { expect, test } from 'vitest';
import { fairShare } from '../src/corpus/fair-share.js';
import { assignSplits, makeTrials, memoryCorpus } from '../src/index.js';
import { SAMPLERS } from './sampling.js';

/** The host is in every guest's conversations, and in many more. */
function hosted(guests, each, hostDocuments) {
  const document = (speaker, call) => ({
    ...{ id: `${speaker} ${call}`, speaker, conversation: `call ${call}`, topic: `topic ${call % 7}` },
    utterances: [`${speaker} in call ${call}`],
  });
  return memoryCorpus([
    ...range(hostDocuments).map((call) => document('host', call)),
    ...range(guests * each).map((call) => document(`guest${call % guests}`, call)),
  ]);
}

test('a fair share leaves an ordinary corpus alone', () => {
  expect(fairShare([...range(400).map(() => 5), 5000])).toBe(41);
  expect(fairShare([2, 2, 3, 15])).toBe(20);
  expect(fairShare([100, 120, 300])).toBeGreaterThan(300);
});

test.each(['speakers', 'closed'] as const)('the host does not fill a quota of a %s split', (kind) => {
  const corpus = hosted(100, 5, 2000);
  const splits = assignSplits(corpus, { kind });
  const guests = groupBy(splits.slice(2000), (split) => split);
  expect(guests.get('train')!.length / 500).toBeCloseTo(0.6, 1);
  expect(guests.get('test')!.length / 500).toBeCloseTo(0.2, 1);
  expect(splits.slice(0, 2000).filter((split) => split !== 'train').length).toBeLessThan(25);
});

test.each([
  [20, 2, 500],
  [80, 5, 20_000],
])(
  'with %i guests of %i documents and a host of %i, trials are balanced and few are the host’s',
  (guests, each, own) => {
    const trials = makeTrials(hosted(guests, each, own), { levels: ['base'] });
    const classes = [true, false].map((same) => trials.filter((trial) => trial.same === same));
    expect(classes[1]).toHaveLength(classes[0].length);
    for (const members of classes) {
      const hosts = members.filter(({ left, right }) => `${left} ${right}`.includes('host'));
      expect(hosts.length).toBeGreaterThan(0);
      expect(hosts.length / members.length).toBeLessThan(0.2);
    }
  },
);

test.each(Object.entries(SAMPLERS))(
  "the %s sampler takes a fresh fair share of the host's documents",
  (_, samplerOf) => {
    const sampler = samplerOf(hosted(100, 5, 2000));
    const rowsOf = (epoch, version?) =>
      sampler
        .epoch(epoch, version)
        .batches.flat()
        .map(({ row }) => row);
    const [first, second] = [0, 1].map((epoch) => rowsOf(epoch).filter((row) => row < 2000));
    expect(first.length / rowsOf(0).length).toBeLessThan(0.08);
    expect(rowsOf(0).length).toBeLessThan(700);
    expect(first.filter((row) => !second.includes(row)).length).toBeGreaterThan(first.length / 2);
    expect(rowsOf(0, 1).length).toBeGreaterThan(rowsOf(0).length);
  },
);
