// From a model and a corpus to its figures.
import { InputError, type TaskOptions } from '@parlance/core';
import type { Corpus, ScoredTrial, Trial } from '@parlance/data';
import { type Evaluation, type EvaluationOptions, evaluateScores } from '@parlance/eval';
import { type Model, rowsOfTrials } from '@parlance/models';
import { type Audit, auditScores } from '../audit/audit.js';
import { type HeldOutOptions, type SeenSpeakers, checkUnseen, heldOutTrials } from './held-out.js';
import { pairScorer } from './pair-scorer.js';
import { type Retrieval, measureRetrieval } from './retrieval.js';

export interface ModelEvaluationOptions extends EvaluationOptions, HeldOutOptions {
  /** By default they are made from the corpus's test split. */
  trials?: readonly Trial[];
  /** Runs the shortcut audit too. */
  audit?: boolean;
  /** Measures recall@k and MRR. On by default. */
  retrieval?: boolean;
  /** The values of k: 1, 5, 8 and 10 by default. */
  recallAt?: readonly number[];
}

export interface ModelEvaluation extends Evaluation {
  trials: ScoredTrial[];
  seenSpeakers: SeenSpeakers;
  retrieval?: Retrieval;
  audit?: Audit;
}

/**
 * @example
 * const { levels, audit } = await evaluateModel(await loadModel('runs/speech'), await openCorpus('calls.arrow'), { audit: true });
 */
export async function evaluateModel(
  model: Model,
  corpus: Corpus,
  options: ModelEvaluationOptions = {},
): Promise<ModelEvaluation> {
  if (options.recallAt?.some((k) => !Number.isInteger(k) || k < 1)) {
    throw new InputError(
      `The k of recall@k must be a whole number above 0, not ${options.recallAt.join(', ')}.`,
    );
  }
  const unscored = withSpeakers(options.trials ?? heldOutTrials(model, corpus, options), corpus, options);
  const seenSpeakers = checkUnseen(model, corpus, unscored, options);
  // A dry run, so that trials which cannot be measured are refused before the slow part.
  evaluateScores(
    unscored.map((trial) => ({ ...trial, score: 0 })),
    { resamples: 0, confidence: options.confidence, dcfPrior: options.dcfPrior },
  );

  const rows = rowsOfTrials(corpus, unscored);
  const scorePairs = await pairScorer(model, corpus, rows, options);
  const scores = await scorePairs(unscored, 'scoring');
  const trials = unscored.map((trial, index) => ({ ...trial, ...model.calibrated(scores[index]) }));
  // PAN's measures judge the model's answers, in which its non-answer band is applied.
  const answerOf = model.stored.calibration && ((trial: ScoredTrial) => model.answer(trial.score));
  const entries = rows.map((row) => corpus.entries[row]);
  return {
    ...evaluateScores(trials, { ...options, answerOf }),
    trials,
    seenSpeakers,
    retrieval: options.retrieval === false ? undefined : await measureRetrieval(entries, scorePairs, options),
    audit: options.audit ? await auditScores(trials, corpus, { ...options, model, scorePairs }) : undefined,
  };
}

/** Fills in the speakers, and any missing `same`, from the corpus. */
export function withSpeakers<T extends Trial & Partial<ScoredTrial>>(
  trials: readonly T[],
  corpus: Corpus,
  task: TaskOptions = {},
): T[] {
  rowsOfTrials(corpus, trials);
  const speakerOf = (id: string): string | undefined => corpus.entries[corpus.rowOf(id)!].speaker;
  let contradicted = 0;
  const completed = trials.map((trial) => {
    const leftSpeaker = speakerOf(trial.left) ?? trial.leftSpeaker;
    const rightSpeaker = speakerOf(trial.right) ?? trial.rightSpeaker;
    const known = leftSpeaker !== undefined && rightSpeaker !== undefined;
    const same = trial.same ?? (known ? leftSpeaker === rightSpeaker : undefined);
    if (known && same !== (leftSpeaker === rightSpeaker)) contradicted++;
    return { ...trial, same, leftSpeaker, rightSpeaker };
  });
  if (contradicted > 0) {
    task.onWarning?.(
      `In ${contradicted} of ${trials.length} trials, "same" contradicts the speakers in ${corpus.name}. The trials' labels are used.`,
    );
  }
  return completed;
}
