import type { Corpus, ScoredTrial, Trial } from '@parlance/data';

/** Trials with their scores, and with the speakers that the intervals resample. */
export function withSpeakers(
  corpus: Corpus,
  trials: readonly Trial[],
  scores: readonly number[],
): ScoredTrial[] {
  const speakerOf = (id: string): string | undefined => corpus.entries[corpus.rowOf(id)!].speaker;
  return trials.map((trial, index) => ({
    ...trial,
    score: scores[index],
    leftSpeaker: speakerOf(trial.left),
    rightSpeaker: speakerOf(trial.right),
  }));
}
