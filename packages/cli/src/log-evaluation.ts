// Sends an evaluation to the model's run in MLflow, without anything that names a speaker or quotes a transcript.
import { parse } from 'node:path';
import type { TaskOptions } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import type { LevelResult } from '@parlance/eval';
import { type EvaluationReport, type ModelEvaluation, evaluationPage } from '@parlance/experiments';
import type { Model } from '@parlance/models';
import { logEvaluation } from '@parlance/tracking';

/** `test` for the test split of the model's own corpus. Anything else gets a name that cannot be taken for that. */
export function evaluationName(
  model: Model,
  corpus: Corpus,
  { trials, seenSpeakers }: ModelEvaluation,
  { corpus: paths = [], match }: { corpus?: string[]; match?: string },
): string {
  const isDev = seenSpeakers.dev > 0 || corpus.entries[corpus.rowOf(trials[0].left)!].split === 'dev';
  const isOwn = corpus.hash() === model.stored.training?.corpusHash;
  return [
    // Training has logged its own figures under `dev`.
    seenSpeakers.train > 0 ? 'seen' : isDev ? 'dev-again' : 'test',
    ...(isOwn ? [] : [paths.map((path) => parse(path).name).join('_')]),
    ...(match ? [`same-${match}`] : []),
  ].join('/');
}

export async function logToRun(
  model: string,
  name: string,
  report: EvaluationReport,
  task: TaskOptions,
): Promise<void> {
  if (!process.env.MLFLOW_TRACKING_URI) return;
  const { levels, domains = [], lengths = [], retrieval, audit } = report;
  const metrics = [
    ...metricsOf('', levels),
    ...domains.flatMap((part) => metricsOf(`domains/${part.domain}/`, part.levels)),
    ...lengths.flatMap((part) => metricsOf(`words/${part.words}/`, part.levels)),
    ...(retrieval ? [['mrr', retrieval.mrr] as const] : []),
  ];
  // Warnings name speakers, the worst trials quote them, and hidden domains are shown by documents' ids.
  const hidden = audit?.domainLeak?.hidden;
  const checks = audit?.checks.map((check) => ({
    ...check,
    message: hidden
      ? check.message.replace(hidden, 'The texts seem to come from two sources.')
      : check.message,
  }));
  const page = await evaluationPage({
    ...report,
    subject: name,
    warnings: [],
    errors: [],
    audit: audit && { ...audit, checks: checks! },
  });
  await logEvaluation(
    model,
    { name, metrics: Object.fromEntries(metrics), files: { 'report.html': page } },
    task,
  );
}

function metricsOf(prefix: string, levels: readonly LevelResult[]): (readonly [string, number])[] {
  return levels.flatMap(({ level, auc, eer, cllr, minDcf, falseMatchRate }) =>
    Object.entries({ auc, eer, cllr, min_dcf: minDcf, false_match_rate: falseMatchRate }).flatMap(
      ([key, value]) => (value === undefined ? [] : [[`${prefix}${level}/${key}`, value] as const]),
    ),
  );
}
