// Scores trials. Each document is embedded once, however many trials hold it.
import { InputError, type TaskOptions, reportProgress } from '@parlance/core';
import type { Corpus, ScoredTrial, Trial } from '@parlance/data';
import type { Scorer } from '../parts.js';
import type { Model } from './model.js';

const TRIALS_BETWEEN_REPORTS = 256;

export interface ScoreOptions extends TaskOptions {
  /** The prior of "same speaker" behind `probability`. By default, the calibration's. */
  prior?: number;
}

/** The trials in the same order, with scores, and with speakers where the corpus knows them. */
export async function scoreTrials(
  model: Model,
  corpus: Corpus,
  trials: readonly Trial[],
  options: ScoreOptions = {},
): Promise<ScoredTrial[]> {
  const prepared = new Map<string, unknown>();
  for await (const { ids, vectors } of model.embedCorpus(corpus, rowsOfTrials(corpus, trials), options)) {
    ids.forEach((id, index) => prepared.set(id, model.scorer.prepare(vectors[index])));
  }
  const scores = await comparePrepared(model.scorer, prepared, trials, options);
  const speakerOf = (id: string): string | undefined => corpus.entries[corpus.rowOf(id)!].speaker;
  return trials.map(({ level, left, right, same }, index) => ({
    ...{ level, left, right, same },
    ...model.calibrated(scores[index], options.prior),
    leftSpeaker: speakerOf(left),
    rightSpeaker: speakerOf(right),
  }));
}

/** One score for each trial, from vectors by document id. */
export async function scoreVectors(
  scorer: Scorer,
  vectors: ReadonlyMap<string, Float32Array>,
  trials: readonly Trial[],
  options: TaskOptions = {},
): Promise<number[]> {
  const prepared = new Map<string, unknown>();
  for (const id of new Set(trials.flatMap(({ left, right }) => [left, right]))) {
    const vector = vectors.get(id);
    if (!vector) throw new InputError(`A trial names the document "${id}", which has no vector.`);
    prepared.set(id, scorer.prepare(vector));
  }
  return comparePrepared(scorer, prepared, trials, options);
}

/** The rows of the documents that the trials name, ascending. */
export function rowsOfTrials(corpus: Corpus, trials: readonly Trial[]): number[] {
  const rows = new Set<number>();
  trials.forEach(({ left, right }, index) => {
    for (const id of [left, right]) {
      const row = corpus.rowOf(id);
      if (row === undefined) {
        throw new InputError(
          `Trial ${index + 1} names the document "${id}", which ${corpus.name} lacks. Use the corpus that the trials were made from.`,
        );
      }
      rows.add(row);
    }
  });
  return [...rows].sort((one, other) => one - other);
}

async function comparePrepared(
  scorer: Scorer,
  prepared: ReadonlyMap<string, unknown>,
  trials: readonly Trial[],
  options: TaskOptions,
): Promise<number[]> {
  const scores: number[] = [];
  for (const { left, right } of trials) {
    if (scores.length % TRIALS_BETWEEN_REPORTS === 0) {
      await reportProgress(options, { task: 'scoring', done: scores.length, total: trials.length });
    }
    scores.push(scorer.compare(prepared.get(left), prepared.get(right)));
  }
  options.onProgress?.({ task: 'scoring', done: trials.length, total: trials.length });
  return scores;
}
