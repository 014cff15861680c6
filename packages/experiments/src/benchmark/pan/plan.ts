// The PAN pipeline of Boenninghoff et al. (2020): split, train, tune the non-answers on dev, and answer the test pairs.
import { join } from 'node:path';
import { chunks, reportProgress, writeAtomic, writeFileAtomic } from '@parlance/core';
import { type ScoredTrial, writePanAnswers, writeScores, writeTrials } from '@parlance/data';
import { type Model, scoreVectors } from '@parlance/models';
import { rowsOfTrials } from '@parlance/models/internal';
import { contentKey } from '../cache.js';
import { labelOf } from '../config-parts.js';
import { type Contender, obtainContender, refuseSeenSpeakers, withModel } from '../contender.js';
import { Embedder } from '../embedder.js';
import type { Findings, Job, Plan } from '../job.js';
import { describeModel } from '../report/model-blocks.js';
import { withSpeakers } from '../speakers.js';
import type { PanConfig } from './config.js';
import { PAIR_SETS, type PairSet, type PanData, preparePan } from './prepare.js';
import { type Answered, type Submission, isLabelled, measuresOf, panSections } from './sections.js';

/** Bounds the vectors in memory, and the work that an interruption loses. */
const PAIRS_AT_ONCE = 1000;

export async function planPan(config: PanConfig, job: Job): Promise<Plan> {
  const data = await preparePan(config, job);
  const corpusHash = contentKey(PAIR_SETS.map((set) => [data[set].corpus.hash(), data[set].pairs]));
  return { corpusHash, run: () => runPan(config, data, job) };
}

async function runPan(config: PanConfig, data: PanData, job: Job): Promise<Findings> {
  const submissions: Submission[] = [];
  const notRun: Findings['notRun'] = {};
  for (const [name, entry] of Object.entries(config.models)) {
    const label = labelOf(config.models, name);
    job.task.onMessage?.(label);
    const contender = await obtainContender(
      name,
      entry,
      { corpus: data.dev.corpus, devTrials: data.dev.pairs },
      job,
    );
    if (typeof contender === 'string') {
      notRun[name] = contender;
      continue;
    }
    await withModel(contender, job, async (model) => {
      if (entry.model && config.split.kind !== 'closed') refuseSeenSpeakers(name, model, data.dev.corpus);
      const dev = await answerPairs(contender, model, data.dev, job);
      const test = await answerPairs(contender, model, data.test, job);
      submissions.push({ name, label, contender, ...describeModel(entry, 'the training split'), dev, test });
    });
  }

  const overall = ({ dev }: Submission): number => measuresOf(dev, config.edition).overall;
  const [chosen] = submissions.toSorted((one, other) => overall(other) - overall(one));
  const metrics = submissions.flatMap((submission) =>
    PAIR_SETS.filter((set) => isLabelled(submission[set])).flatMap((set) =>
      Object.entries(measuresOf(submission[set], config.edition)).map(([key, value]): [string, number] => [
        `${submission.name}/${set}/${key}`,
        value as number,
      ]),
    ),
  );
  return {
    sections: chosen ? await panSections(config, data, submissions, chosen) : [],
    metrics: Object.fromEntries(metrics),
    models: Object.fromEntries(submissions.map(({ name, contender }) => [name, contender.key])),
    notRun,
    outputs: outputsOf(config, data, submissions, chosen),
  };
}

async function answerPairs(
  { key }: Contender,
  model: Model,
  { corpus, pairs }: PairSet,
  job: Job,
): Promise<Answered[]> {
  const { signal, onWarning } = job.task;
  const embedder = new Embedder(model, { ...job, task: { signal, onWarning } });
  const scores: number[] = [];
  for (const part of chunks(pairs, PAIRS_AT_ONCE)) {
    await reportProgress(job.task, { task: 'answering', done: scores.length, total: pairs.length });
    const own = await job.cache.remember([key, job.compute.precision, corpus.hash(), part], async () => {
      const request = { rows: rowsOfTrials(corpus, part) };
      await embedder.prepare(corpus, [request]);
      job.computed.scores += part.length;
      return scoreVectors(model.scorer, await embedder.vectors(corpus, request), part, { signal });
    });
    scores.push(...own);
  }
  const conditions = await embedder.conditions(corpus, { rows: rowsOfTrials(corpus, pairs) });
  return withSpeakers(corpus, pairs, scores).map((pair) => {
    const own = [conditions.get(pair.left)!, conditions.get(pair.right)!] as const;
    return { ...pair, ...model.calibrated(pair.score, undefined, own), value: model.answer(pair.score, own) };
  });
}

function outputsOf(
  config: PanConfig,
  data: PanData,
  submissions: readonly Submission[],
  chosen: Submission,
): Findings['outputs'] {
  const writeAnswers = (path: string, { test }: Submission): Promise<void> =>
    writePanAnswers(
      path,
      test.map(({ id, value }) => ({ id: id!, value })),
    );
  const forEach = (write: (folder: string, submission: Submission) => Promise<void>) => (path: string) =>
    writeAtomic(path, async (folder) => {
      for (const submission of submissions) await write(join(folder, submission.name), submission);
    });
  const truthLine = ({ id, same, leftSpeaker, rightSpeaker }: ScoredTrial): string =>
    `${JSON.stringify({ id, same, authors: [leftSpeaker, rightSpeaker] })}\n`;
  return {
    'answers.jsonl': (path) => writeAnswers(path, chosen),
    answers: forEach((folder, submission) => writeAnswers(join(folder, 'answers.jsonl'), submission)),
    scores: forEach(async (folder, submission) => {
      for (const set of PAIR_SETS) await writeScores(join(folder, `${set}.csv`), submission[set]);
    }),
    trials: (path) =>
      writeAtomic(path, async (folder) => {
        for (const set of PAIR_SETS) await writeTrials(join(folder, `${set}.csv`), data[set].pairs);
      }),
    ...(!config.test && {
      'truth.jsonl': (path: string) => writeFileAtomic(path, chosen.test.map(truthLine).join('')),
    }),
  };
}
