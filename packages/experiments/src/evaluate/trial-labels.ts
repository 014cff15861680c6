// What a corpus can add to trials that name its documents.
import type { TaskOptions } from '@parlance/core';
import type { Corpus, DocumentEntry, ScoredTrial, Trial } from '@parlance/data';
import { rowsOfTrials } from '@parlance/models/internal';

type Described = Trial & Partial<ScoredTrial>;

/** Fills in the speakers, the domain and any missing `same` from the corpus. */
export function withSpeakers<T extends Described>(
  trials: readonly T[],
  corpus: Corpus,
  task: TaskOptions = {},
): T[] {
  return withLabels(trials, corpus, task).map((trial) => {
    const [left, right] = sidesOf(trial, corpus);
    const [leftSpeaker, rightSpeaker] = [
      left.speaker ?? trial.leftSpeaker,
      right.speaker ?? trial.rightSpeaker,
    ];
    const domain = left.domain === right.domain ? (left.domain ?? trial.domain) : undefined;
    const isComplete =
      leftSpeaker === trial.leftSpeaker && rightSpeaker === trial.rightSpeaker && domain === trial.domain;
    return isComplete ? trial : { ...trial, leftSpeaker, rightSpeaker, domain };
  });
}

/** Fills in any missing `same`, and warns of trials that the corpus contradicts or that cross its domains. */
export function withLabels<T extends Described>(
  trials: readonly T[],
  corpus: Corpus,
  task: TaskOptions,
): T[] {
  rowsOfTrials(corpus, trials);
  let [contradicted, crossing] = [0, 0];
  const labelled = trials.map((trial) => {
    const [left, right] = sidesOf(trial, corpus);
    const [one, other] = [left.speaker ?? trial.leftSpeaker, right.speaker ?? trial.rightSpeaker];
    if (left.domain !== right.domain) crossing++;
    if (one === undefined || other === undefined) return trial;
    if (trial.same === undefined) return { ...trial, same: one === other };
    if (trial.same !== (one === other)) contradicted++;
    return trial;
  });
  if (contradicted > 0) {
    task.onWarning?.(
      `In ${contradicted} of ${trials.length} trials, "same" contradicts the speakers in ${corpus.name}. The trials' labels are used.`,
    );
  }
  if (crossing > 0) {
    task.onWarning?.(
      `${crossing} of ${trials.length} trials pair one domain with another. Strangers from two domains are easy to tell apart, and flatter the figures.`,
    );
  }
  return labelled;
}

function sidesOf({ left, right }: Trial, corpus: Corpus): [DocumentEntry, DocumentEntry] {
  return [corpus.entries[corpus.rowOf(left)!], corpus.entries[corpus.rowOf(right)!]];
}
