// Each check is shown a scorer that it must pass, and one that it must catch.
import { Random, range } from '@parlance/core';
import { type DocumentEntry, makeTrials, memoryCorpus, relayout } from '@parlance/data';
import { type Scorer, openModel, scoreTrials } from '@parlance/models';
import { describe, expect, test } from 'vitest';
import { type Audit, auditScores } from '../src/audit/audit.js';
import { withSpeakers } from '../src/evaluate/trial-labels.js';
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
      domain: 'pass',
      layout: 'skipped',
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

describe('with two domains', () => {
  const domainOf = (speaker?: string) => (Number(speaker!.at(-1)) % 2 ? 'calls' : 'meetings');
  const labelled = memoryCorpus(documents.map((row) => ({ ...row, domain: domainOf(row.speaker) })));
  const checkOf = async (own, source = labelled) => {
    const scored = own.map((trial) => ({ ...trial, score: Number(trial.same) }));
    return (await auditScores(scored, source, { resamples: 0 })).checks.find(
      ({ name }) => name === 'domain',
    )!;
  };
  const within = withSpeakers(makeTrials(labelled, { levels: ['base'] }), labelled);

  test('trials within each pass', async () => {
    expect((await checkOf(within)).status).toBe('pass');
  });

  test('negatives across them are caught', async () => {
    expect(await checkOf(trials)).toMatchObject({
      status: 'warn',
      message: expect.stringMatching(/AUC of 0\.7\d+ on base.*pair one domain with another/),
    });
  });

  test('so is a domain that holds most of the positives', async () => {
    const lopsided = within.filter(
      ({ same, domain }, index) => !same || domain === 'calls' || index % 5 === 0,
    );
    expect((await checkOf(lopsided)).message).toContain('larger share of same-speaker trials');
  });

  test('and so are two sources that nobody labelled', async () => {
    const restyle = (lines: string[]) =>
      relayout(lines, 'sentences').map((line) => line.replace(/\b(um|uh) /g, 'er, '));
    const mixed = documents.map((row) => ({
      ...row,
      conversation: undefined,
      utterances: domainOf(row.speaker) === 'calls' ? restyle(row.utterances) : row.utterances,
    }));
    expect((await checkOf(trials, memoryCorpus(mixed))).message).toContain(
      'two kinds that share no speakers',
    );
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
    expect(statuses(audit)).toMatchObject({ symmetry: 'pass', 'same-topic control': 'pass', layout: 'pass' });
    expect(audit.sameTopicControl).toMatchObject({ within: 'conversation', positives: 240, negatives: 240 });
  });

  test('a model that takes a shared layout for a shared habit is caught', async () => {
    const own = await openModel(model.stored);
    // Each vector says only whether its text has long lines. Two that both do are one speaker.
    Object.assign(own, {
      embed: async (texts) => texts.map(({ utterances }) => Float32Array.of(Number(utterances.length < 15))),
      scorer: { prepare: ([isLong]) => isLong, compare: (left, right) => left * right },
      conditionOf: () => ({ words: 200, novelty: 0 }),
      calibrated: (score) => ({ score, llr: 5 * score }),
    });
    const few = trials.filter((_, index) => index % 10 === 0);
    const audit = await auditScores(await scoreTrials(own, corpus, few), corpus, {
      resamples: 0,
      model: own,
    });
    expect(audit.checks.at(-1)!.message).toContain(
      'both texts as joined, 100% of different speakers get 9 to 1',
    );
    expect(audit.layoutControl).toMatchObject({ level: 'base', original: { falseMatchRate: 0, cllr: 1 } });
    expect(audit.layoutControl!.layouts[0].one.falseMatchRate).toBe(0);
  });

  test('a scorer that prefers unlike texts and depends on order fails both checks', async () => {
    const audit = await auditWith(
      (left: Float32Array, right: Float32Array) => distance(left, right) + left[0],
    );
    expect(statuses(audit)).toMatchObject({ symmetry: 'warn', 'same-topic control': 'warn' });
  });
});
