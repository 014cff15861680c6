import { logEvaluation } from '@parlance/tracking';
import { makeTrials, memoryCorpus, relayout } from '@parlance/data';
import { evaluateModel, worstTrials } from '@parlance/experiments';
import { expect, test, vi } from 'vitest';
import { documents, inventedModel } from '../../../tools/testing/invented-model.js';
import { evaluationName, logToRun } from '../src/log-evaluation.js';

// tracking's own tests send an evaluation to a real server.
vi.mock('@parlance/tracking', async (original) => ({ ...(await original()), logEvaluation: vi.fn() }));

const { model, corpus } = await inventedModel();
const quick = { resamples: 0, retrieval: false };

test('only the test split of its own corpus is called test', async () => {
  const nameOf = async (source, options = {}) =>
    evaluationName(model, source, await evaluateModel(model, source, { ...quick, ...options }), {
      corpus: ['data/other.arrow'],
      ...options,
    });
  expect(await nameOf(corpus)).toBe('test');
  expect(await nameOf(corpus, { split: 'dev', match: 'gender' })).toBe('dev-again/same-gender');
  expect(await nameOf(corpus, { split: 'train', allowSeen: true })).toBe('seen');
  expect(await nameOf(memoryCorpus(documents))).toBe('test/other');
});

test('what is logged has the figures, and no name, id or word of a transcript', async () => {
  const planted = memoryCorpus(
    documents.map(({ id, speaker, utterances }) => {
      const isOtherSource = Number(speaker!.at(-1)) % 2 === 1;
      const lines = isOtherSource
        ? relayout(utterances, 'sentences').map((line) => `Er, ${line}`)
        : utterances;
      return { id: `PRIVATE ${id}`, speaker: `PRIVATE ${speaker}`, utterances: ['PRIVATE', ...lines] };
    }),
  );
  const trials = makeTrials(planted, { maxPerSpeaker: 3 });
  const evaluation = await evaluateModel(model, planted, { ...quick, trials, audit: true });
  const errors = await worstTrials(evaluation.trials, 2, planted);
  expect([errors.length, evaluation.audit!.domainLeak!.hidden]).toEqual([
    2,
    expect.stringContaining('PRIVATE'),
  ]);

  vi.stubEnv('MLFLOW_TRACKING_URI', 'unused');
  await logToRun('run', 'test', { ...evaluation, errors, subject: 'PRIVATE', warnings: ['PRIVATE'] }, {});
  const [[, logged]] = vi.mocked(logEvaluation).mock.calls;
  expect(logged.metrics['base/auc']).toBe(evaluation.levels[0].auc);
  expect(logged.files!['report.html']).toContain('two sources');
  expect(JSON.stringify(logged)).not.toContain('PRIVATE');
});
