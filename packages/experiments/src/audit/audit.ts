// The shortcut audit: is a good AUC owed to the way people speak, or to something easier?
import { type TaskOptions, mean, reportProgress } from '@parlance/core';
import type { Corpus, DocumentEntry, ScoredTrial } from '@parlance/data';
import type { BootstrapOptions } from '@parlance/eval';
import type { Model } from '@parlance/models';
import { embedDocuments, rowsOfTrials } from '@parlance/models/internal';
import { type PairScorer, pairScorer } from '../scoring/pair-scorer.js';
import { type Check, type Measurements, checksOf } from './checks.js';
import { domainLeak } from './domains.js';
import { layoutControl } from './layouts.js';
import { sameTopicControl } from './same-topic-control.js';
import { shortcutsOf } from './shortcuts.js';
import { type AuditTrial, aucByLevel, slicesOf } from './slices.js';
import { topicOverlap } from './topic-overlap.js';
import { topicPreference } from './topic-preference.js';

/** The settings of an audit. */
export interface AuditOptions extends BootstrapOptions, TaskOptions {
  /** The model behind the scores. Without it, the swap, the same-topic control and the layouts are skipped. */
  model?: Model;
  /** Saves embedding the trials' documents again. */
  scorePairs?: PairScorer;
}

/** The checks, and the measurements behind them. */
export interface Audit extends Measurements {
  /** `pass` if no check warns. Some may have been skipped. */
  verdict: 'pass' | 'warn';
  checks: Check[];
}

/** Looks for easier explanations of these scores than the way people speak. `corpus` holds the trials' documents. */
export async function auditScores(
  scored: readonly ScoredTrial[],
  corpus: Corpus,
  options: AuditOptions = {},
): Promise<Audit> {
  const { model, method, resamples, confidence, seed } = options;
  const settings = { method, resamples, confidence, seed };
  const rows = rowsOfTrials(corpus, scored);
  const entryOf = (id: string): DocumentEntry => corpus.entries[corpus.rowOf(id)!];
  const trials = scored
    .filter(({ same }) => same !== undefined)
    .map((trial): AuditTrial => ({ ...trial, sides: [entryOf(trial.left), entryOf(trial.right)] }));
  const overlap = await topicOverlap(corpus, rows, options);
  const shortcuts = shortcutsOf(trials, overlap, settings);
  await reportProgress(options, { task: 'auditing', done: 1, total: 2 });
  const measured: Measurements = {
    slices: slicesOf(trials, settings),
    shortcuts,
    topicPreference: topicPreference(trials, overlap),
    domainLeak: await domainLeak(trials, corpus, rows, options),
  };

  if (model) {
    const scorePairs =
      options.scorePairs ?? pairScorer(model, await embedDocuments(model, corpus, rows, options), options);
    const mirrored = await scorePairs(
      trials.map(({ left, right }) => ({ left: right, right: left })),
      'scoring swapped trials',
    );
    const swapped = trials.map((trial, index) => ({ ...trial, score: mirrored[index] }));
    measured.slices.push({
      kind: 'swapped',
      name: 'left and right swapped',
      levels: aucByLevel(swapped, settings),
    });
    measured.symmetry = {
      largestChange: largestChange(
        trials.map(({ score }) => score),
        mirrored,
      ),
    };
    measured.sameTopicControl = await sameTopicControl(model, corpus, trials, settings, options);
    measured.layoutControl = await layoutControl(model, corpus, trials, options);
  }
  const checks = checksOf(measured);
  return { verdict: checks.some(({ status }) => status === 'warn') ? 'warn' : 'pass', checks, ...measured };
}

function largestChange(before: readonly number[], after: readonly number[]): number {
  const centre = mean(before);
  const deviation = Math.sqrt(mean(before.map((score) => (score - centre) ** 2)));
  const change = before.reduce(
    (largest, score, index) => Math.max(largest, Math.abs(score - after[index])),
    0,
  );
  return change === 0 ? 0 : change / deviation;
}
