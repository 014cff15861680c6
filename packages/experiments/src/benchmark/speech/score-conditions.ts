// One model's scores on the test trials of one style, under each condition that the cache does not have yet.
import { groupBy } from '@parlance/core';
import { type Corpus, memoryCorpus } from '@parlance/data';
import { type Model, loadScorer, scoreVectors } from '@parlance/models';
import { rowsOfTrials } from '@parlance/models/internal';
import { fitMlpScorer, fitModel } from '@parlance/train';
import { type Contender, recipeOf, withModel } from '../contender.js';
import { applyCut, describeCut } from '../cuts.js';
import { Embedder, type VectorRequest } from '../embedder.js';
import type { Job } from '../job.js';
import { type Condition, testTrialsOf, trainingTrialsOf } from './conditions.js';
import type { SpeechConfig } from './config.js';
import type { SpeechData } from './prepare.js';

export interface Scoring {
  entry: SpeechConfig['models'][string];
  contender: Contender;
  model: Model;
  corpus: Corpus;
  config: SpeechConfig;
  data: SpeechData;
  job: Job;
}

/** The scores are in the order of `testTrialsOf`. */
export async function scoreConditions(
  conditions: readonly Condition[],
  scoring: Scoring,
): Promise<Map<Condition, number[]>> {
  const { entry, model, corpus, data, job } = scoring;
  const scores = new Map<Condition, number[]>();
  for (const condition of conditions) {
    const cached = await job.cache.read<number[]>(await inputsOf(condition, scoring));
    if (cached) scores.set(condition, cached);
  }
  const keep = async (condition: Condition, values: number[]): Promise<void> => {
    await job.cache.write(await inputsOf(condition, scoring), values);
    scores.set(condition, values);
    job.computed.scores += values.length;
  };
  const missing = conditions.filter((condition) => !scores.has(condition));
  const refitted = missing.filter(({ tunedOn }) => tunedOn && entry.fineTune === 'refit');
  const frozen = missing.filter((condition) => !refitted.includes(condition));

  const requests = [...groupBy(frozen, ({ cut }) => describeCut(cut)).values()].map((group) => {
    const trials = group.flatMap((condition) => [
      ...testTrialsOf(condition, data),
      ...trainingTrialsOf(condition, data),
    ]);
    return { group, cut: group[0].cut, rows: rowsOfTrials(corpus, trials) };
  });
  const embedder = new Embedder(model, job);
  await embedder.prepare(corpus, requests);
  for (const request of requests) {
    const vectors = await embedder.vectors(corpus, request);
    for (const condition of request.group)
      await keep(condition, await scoreFrozen(condition, vectors, scoring));
  }
  for (const condition of refitted) await keep(condition, await scoreRefitted(condition, scoring));
  return scores;
}

/** Everything that a condition's scores depend on. */
async function inputsOf(
  condition: Condition,
  { entry, contender, corpus, config, data, job }: Scoring,
): Promise<unknown> {
  const inputs = [
    contender.key,
    job.compute.precision,
    corpus.hash(),
    condition.cut,
    testTrialsOf(condition, data),
  ];
  if (!condition.tunedOn) return inputs;
  const method = entry.fineTune === 'head' ? config.head : [await recipeOf(entry), data.trials.dev];
  return [...inputs, trainingTrialsOf(condition, data), method, job.seed];
}

async function scoreFrozen(
  condition: Condition,
  vectors: ReadonlyMap<string, Float32Array>,
  { model, config, data, job }: Scoring,
): Promise<number[]> {
  const trials = testTrialsOf(condition, data);
  if (!condition.tunedOn) return scoreVectors(model.scorer, vectors, trials, job.task);
  const head = await fitMlpScorer(vectors, trainingTrialsOf(condition, data), {
    ...job.task,
    onProgress: (progress) =>
      job.task.onProgress?.({ ...progress, task: `${progress.task} on ${condition.tunedOn}` }),
    ...config.head,
    seed: job.seed,
  });
  job.computed.heads++;
  return scoreVectors(await loadScorer(head, model.dimension), vectors, trials, job.task);
}

/** The paper's fine-tuning of PANgrams: the recipe is fitted again, on the documents of the training trials. */
async function scoreRefitted(
  condition: Condition,
  { entry, contender, corpus, data, job }: Scoring,
): Promise<number[]> {
  const { cut, tunedOn } = condition;
  const trainTrials = trainingTrialsOf(condition, data);
  const ownLevel = data.trials.dev.filter(({ level }) => level === tunedOn);
  const devTrials = [ownLevel, data.trials.dev].find(({ length }) => length > 0);
  const documents = await corpus.read(rowsOfTrials(corpus, [...trainTrials, ...(devTrials ?? [])]));
  const shortened = memoryCorpus(
    documents.map((document) => applyCut(document, cut)),
    corpus.trimming,
  );
  const recipe = await recipeOf({ ...entry, fitOn: undefined });
  const { device, threads } = job.compute;
  // The fit on the whole training split has already said and warned of all there is.
  const { signal, onProgress } = job.task;
  const stored = await fitModel(recipe, {
    corpus: shortened,
    trainTrials,
    devTrials,
    seed: job.seed,
    device,
    threads,
    signal,
    onProgress,
  });

  return withModel({ ...contender, stored }, job, async (model) => {
    const trials = testTrialsOf(condition, data);
    const request: VectorRequest = { rows: rowsOfTrials(corpus, trials), cut };
    const embedder = new Embedder(model, job);
    await embedder.prepare(corpus, [request]);
    return scoreVectors(model.scorer, await embedder.vectors(corpus, request), trials, job.task);
  });
}
