// Scores trials. Each document is embedded once, however many trials hold it.
import { InputError, type TaskOptions, reportProgress } from '@parlance/core';
import type { Corpus, ScoredTrial, Trial } from '@parlance/data';
import type { PairCondition, TextCondition } from '../calibration/condition.js';
import type { Scorer } from '../parts.js';
import type { Model } from './model.js';

const TRIALS_BETWEEN_REPORTS = 256;

/** The settings of `scoreTrials`. */
export interface ScoreOptions extends TaskOptions {
  /** The prior of "same speaker" behind `probability`. By default, the calibration's. */
  prior?: number;
}

/** Documents that are ready to be scored, by id. */
export type Embedded = ReadonlyMap<string, { prepared: unknown; condition: TextCondition }>;

/** The trials in the same order, with scores, and with speakers and domains where the corpus knows them. */
export async function scoreTrials(
  model: Model,
  corpus: Corpus,
  trials: readonly Trial[],
  options: ScoreOptions = {},
): Promise<ScoredTrial[]> {
  const embedded = await embedDocuments(model, corpus, rowsOfTrials(corpus, trials), options);
  return scoreEmbedded(model, corpus, trials, [embedded, embedded], options);
}

export async function embedDocuments(
  model: Model,
  corpus: Corpus,
  rows: readonly number[],
  options: TaskOptions & { onVector?: (id: string, vector: Float32Array) => void },
): Promise<Embedded> {
  const embedded = new Map<string, { prepared: unknown; condition: TextCondition }>();
  for await (const { ids, vectors, conditions } of model.embedCorpus(corpus, rows, options)) {
    ids.forEach((id, index) => {
      embedded.set(id, { prepared: model.scorer.prepare(vectors[index]), condition: conditions[index] });
      options.onVector?.(id, vectors[index]);
    });
  }
  return embedded;
}

/** As `scoreTrials`. The two sides may have been embedded in different forms. */
export async function scoreEmbedded(
  model: Model,
  corpus: Corpus,
  trials: readonly Trial[],
  [lefts, rights]: readonly [Embedded, Embedded],
  options: ScoreOptions,
): Promise<ScoredTrial[]> {
  return mapTrials(trials, options, ({ id, level, left, right, same }) => {
    const [one, other] = [lefts.get(left)!, rights.get(right)!];
    const score = model.scorer.compare(one.prepared, other.prepared);
    const { llr, probability } = model.calibrated(score, options.prior, [one.condition, other.condition]);
    const { speaker: leftSpeaker, domain: leftDomain } = corpus.entries[corpus.rowOf(left)!];
    const { speaker: rightSpeaker, domain: rightDomain } = corpus.entries[corpus.rowOf(right)!];
    const domain = leftDomain === rightDomain ? leftDomain : undefined;
    // One literal, because an object that is built up in steps takes twice the memory.
    return { id, level, left, right, same, score, llr, probability, leftSpeaker, rightSpeaker, domain };
  });
}

export function conditionsOf({ left, right }: Trial, embedded: Embedded): PairCondition {
  return [embedded.get(left)!.condition, embedded.get(right)!.condition];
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
  return mapTrials(trials, options, ({ left, right }) =>
    scorer.compare(prepared.get(left), prepared.get(right)),
  );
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

/** `trials.map`, with progress. `task` names the work. */
export async function mapTrials<Result>(
  trials: readonly Trial[],
  options: TaskOptions,
  resultOf: (trial: Trial) => Result,
  task = 'scoring',
): Promise<Result[]> {
  const results: Result[] = [];
  for (const trial of trials) {
    if (results.length % TRIALS_BETWEEN_REPORTS === 0)
      await reportProgress(options, { task, done: results.length, total: trials.length });
    results.push(resultOf(trial));
  }
  options.onProgress?.({ task, done: trials.length, total: trials.length });
  return results;
}
