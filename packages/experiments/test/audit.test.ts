// Each check is shown a scorer that it must pass, and one that it must catch.
import { Random, range } from '@parlance/core';
import { type DocumentEntry, makeTrials, memoryCorpus } from '@parlance/data';
import { type Scorer, openModel, scoreTrials } from '@parlance/models';
import { describe, expect, test } from 'vitest';
import { type Audit, auditScores } from '../src/audit/audit.js';
import { withSpeakers } from '../src/evaluate/evaluate-model.js';
import { documents, inventedModel } from '../../../tools/testing/invented-model.js';

const corpus = memoryCorpus(documents);
const trials = withSpeakers(makeTrials(corpus), corpus);
const settings = { resamples: 100 };
const statuses = ({ checks }: Audit) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

function auditOf(
  score: (left: DocumentEntry, right: DocumentEntry) => number,
  source = corpus,
): Promise<Audit> {
  const random = new Random(0, 'noise');
  const entry = (id: string) => corpus.entries[corpus.rowOf(id)!];
  const scored = trials.map((trial) => ({
    ...trial,
    score: score(entry(trial.left), entry(trial.right)) + 0.3 * random.normal(),
  }));
  return auditScores(scored, source, settings);
}

const agree = (label: keyof DocumentEntry) => (left: DocumentEntry, right: DocumentEntry) =>
  Number(left[label] === right[label]);

describe('from scores alone', () => {
  test('a scorer that knows the speaker passes', async () => {
    const audit = await auditOf(agree('speaker'));
    expect(audit.verdict).toBe('pass');
    expect(statuses(audit)).toEqual({
      shortcuts: 'pass',
      'matched trials': 'pass',
      symmetry: 'skipped',
      'topic difference': 'pass',
      'same-topic control': 'skipped',
    });
    expect(audit.slices.map(({ kind }) => kind)).toEqual([
      'all',
      'matched',
      'gender',
      'gender',
      'length',
      'length',
      'length',
    ]);
    const base = trials.filter(({ level, same }) => level === 'base' && !same);
    const mixed = base.filter(
      ({ leftSpeaker, rightSpeaker }) => Number(leftSpeaker!.at(-1)) % 2 !== Number(rightSpeaker!.at(-1)) % 2,
    );
    expect(audit.shortcuts.find(({ name }) => name === 'gender')!.levels[0].auc).toBeCloseTo(
      0.5 + mixed.length / base.length / 2,
      12,
    );
  });

  test('a scorer that knows only gender is caught twice', async () => {
    const audit = await auditOf(agree('gender'));
    expect(statuses(audit)).toMatchObject({ shortcuts: 'warn', 'matched trials': 'warn' });
    expect(audit.checks[0].message).toContain('than gender');
  });

  test('rewarding topic difference is caught, with topic labels or without', async () => {
    const cheat = (left: DocumentEntry, right: DocumentEntry) =>
      agree('speaker')(left, right) - agree('topic')(left, right);
    const unlabelled = memoryCorpus(
      documents.map((document) => ({ ...document, topic: undefined, gender: undefined })),
    );
    for (const [source, by] of [
      [corpus, 'label'],
      [unlabelled, 'overlap'],
    ] as const) {
      const audit = await auditOf(cheat, source);
      expect([audit.verdict, audit.topicPreference?.by, statuses(audit)['topic difference']]).toEqual([
        'warn',
        by,
        'warn',
      ]);
    }
  });
});

describe('with the model', async () => {
  const { model } = await inventedModel();
  const auditWith = async (compare?: Scorer<never>['compare']) => {
    const own = await openModel(model.stored);
    if (compare) Object.assign(own, { scorer: { prepare: (vector: Float32Array) => vector, compare } });
    return auditScores(await scoreTrials(own, corpus, trials), corpus, { ...settings, model: own });
  };
  const distance = (left: Float32Array, right: Float32Array) =>
    Math.hypot(...range(left.length).map((index) => left[index] - right[index]));

  test('a cosine is symmetric, and tells the two sides of a call apart', async () => {
    const audit = await auditWith();
    expect(statuses(audit)).toMatchObject({ symmetry: 'pass', 'same-topic control': 'pass' });
    expect(audit.sameTopicControl).toMatchObject({ within: 'conversation', positives: 240, negatives: 240 });
  });

  test('a scorer that prefers unlike texts and depends on order fails both checks', async () => {
    const audit = await auditWith(
      (left: Float32Array, right: Float32Array) => distance(left, right) + left[0],
    );
    expect(statuses(audit)).toMatchObject({ symmetry: 'warn', 'same-topic control': 'warn' });
  });
});
