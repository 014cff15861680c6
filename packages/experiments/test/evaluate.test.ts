import { makeTrials, memoryCorpus } from '@parlance/data';
import { auc } from '@parlance/eval';
import { scoreTrials } from '@parlance/models';
import { describe, expect, test } from 'vitest';
import { evaluateModel, withSpeakers } from '../src/evaluate/evaluate-model.js';
import { evaluationPage } from '../src/evaluate/report.js';
import { measureRetrieval } from '../src/evaluate/retrieval.js';
import { describeWorstTrial, worstTrials } from '../src/evaluate/worst-trials.js';
import { documents, inventedModel } from '../../../tools/testing/invented-model.js';

const { model, corpus } = await inventedModel();
const quick = { resamples: 0, retrieval: false };

describe('evaluateModel', () => {
  test('measures the scores that scoreTrials gives the test split', async () => {
    const { levels, trials, seenSpeakers } = await evaluateModel(model, corpus, quick);
    const expected = await scoreTrials(model, corpus, makeTrials(corpus, { split: 'test' }));
    expect(trials).toEqual(expected);
    const hard = expected.filter(({ level }) => level === 'hard');
    expect(levels[1].auc).toBe(
      auc(
        hard.map(({ score }) => score),
        hard.map(({ same }) => same!),
      ),
    );
    expect(seenSpeakers).toEqual({ train: 0, dev: 0 });
  });

  test('refuses training speakers unless allowed, and warns of dev speakers', async () => {
    await expect(evaluateModel(model, corpus, { split: 'train' })).rejects.toThrow('--allow-seen');
    const warnings: string[] = [];
    const options = { ...quick, onWarning: (warning: string) => warnings.push(warning) };
    await evaluateModel(model, corpus, { ...options, split: 'train', allowSeen: true });
    await evaluateModel(model, corpus, { ...options, split: 'dev' });
    expect(warnings).toEqual([
      expect.stringContaining('was trained on'),
      expect.stringContaining('calibrated on'),
    ]);
  });

  test('finds the test speakers of a corpus without splits', async () => {
    const [split, unsplit] = [
      await evaluateModel(model, corpus, quick),
      await evaluateModel(model, memoryCorpus(documents), quick),
    ];
    expect(unsplit.levels).toEqual(split.levels);
    const seen = memoryCorpus(corpus.rowsIn('train').map((row) => documents[row]));
    await expect(evaluateModel(model, seen)).rejects.toThrow('too few to test on');
  });
});

test('withSpeakers fills in labels, and reports those that the corpus contradicts', () => {
  const [one, other] = documents.filter(({ speaker }) => speaker === 'speaker3');
  const warnings: string[] = [];
  const pair = { left: one.id, right: other.id };
  const trials = withSpeakers([pair, { ...pair, same: false }], corpus, {
    onWarning: (warning) => warnings.push(warning),
  });
  expect(trials).toMatchObject([{ same: true, rightSpeaker: 'speaker3' }, { same: false }]);
  expect(warnings).toEqual([expect.stringContaining('1 of 2 trials')]);
});

test('retrieval is perfect for an oracle, and at chance for a constant', async () => {
  const speakerOf = (id: string) => corpus.entries[corpus.rowOf(id)!].speaker;
  const measure = (score: (left: string, right: string) => number) =>
    measureRetrieval(corpus.entries, async (pairs) => pairs.map(({ left, right }) => score(left, right)), {
      recallAt: [6],
    });
  expect(await measure((left, right) => Number(speakerOf(left) === speakerOf(right)))).toEqual({
    candidates: 60,
    queries: 180,
    mrr: 1,
    recall: [{ k: 6, value: 1 }],
  });
  expect((await measure(() => 0))!.recall[0].value).toBeCloseTo(0.1, 12);
  expect((await measure((left, right) => Number(left === right)))!.recall[0].value).toBeCloseTo(0.1, 12);
});

describe('the worst trials', () => {
  const scored = [
    [0, true],
    [1, false],
    [2, false],
    [3, true],
    [4, false],
    [5, true],
  ].map(([score, same], index) => ({
    left: `l${index}`,
    right: `r${index}`,
    score: score as number,
    same: same as boolean,
  }));

  test('are ranked by how much of the other class is on their wrong side', async () => {
    const repeated = { ...scored[0], left: 'r0', right: 'l0', level: 'hard' as const };
    const worst = await worstTrials([...scored, repeated], 3);
    expect(worst.map(({ left, kind, outrankedBy }) => [left, kind, outrankedBy])).toEqual([
      ['l0', 'miss', 1],
      ['l4', 'false alarm', 2 / 3],
      ['l3', 'miss', 1 / 3],
    ]);
    expect(await worstTrials(scored.slice(1, 4), 5)).toEqual([]);
  });

  test("appear on the page beside every plot, with users' text as text", async () => {
    const hostile = memoryCorpus(
      documents.map((document) => ({
        ...document,
        topic: `<i>${document.topic}`,
        utterances: ['<script>😀', ...document.utterances],
      })),
    );
    const evaluation = await evaluateModel(model, hostile, { resamples: 20 });
    const errors = await worstTrials(evaluation.trials, 1, hostile);
    expect(describeWorstTrial(errors[0], 9).sides[0].excerpt).toEqual(['<script>😀', '…']);
    const page = await evaluationPage({ ...evaluation, errors, subject: '<b>' });
    expect(
      page.match(/<figcaption>(ROC|DET|Score distributions|Tippett plot|Reliability)<\/figcaption><svg/g),
    ).toHaveLength(5);
    expect(page).toContain('&lt;script&gt;😀');
    expect(page).not.toMatch(/<(script|i|b)>/);
  });
});
