// Kaldi and NIST keep the scores in one file and the right answers, the key, in another.
import { InputError, type TaskOptions } from '@parlance/core';
import { quote } from '../files/source.js';
import type { ScoredTrial, Trial } from '../trial.js';

/**
 * The key's trials in its order, with its labels and levels, and each with the score of its two ids. A pair that was
 * scored only the other way round takes that score.
 */
export function applyKey(
  scores: readonly ScoredTrial[],
  key: readonly Trial[],
  { onWarning }: Pick<TaskOptions, 'onWarning'> = {},
): ScoredTrial[] {
  const places = new Map<string, Map<string, number>>();
  let pairs = 0;
  scores.forEach(({ left, right, score }, place) => {
    const own = places.get(left) ?? new Map<string, number>();
    places.set(left, own);
    const earlier = own.get(right);
    if (earlier === undefined) pairs++;
    else if (scores[earlier].score !== score)
      throw new InputError(`The pair ${quote(left)}, ${quote(right)} has two scores. Keep one.`);
    own.set(right, place);
  });

  const isUsed = new Uint8Array(scores.length);
  const keyed = key.map(({ id, level, left, right, same }, index): ScoredTrial => {
    const place = places.get(left)?.get(right) ?? places.get(right)?.get(left);
    if (place === undefined) {
      throw new InputError(
        `Trial ${index + 1} of the key (${quote(left)}, ${quote(right)}) has no score. Give the key of the list that was scored.`,
      );
    }
    if (!isUsed[place]) pairs--;
    isUsed[place] = 1;
    const scored = scores[place];
    const { score, llr, probability, domain } = scored;
    const speakers = [scored.leftSpeaker, scored.rightSpeaker];
    const [leftSpeaker, rightSpeaker] = scored.left === left ? speakers : speakers.reverse();
    return { id, level, left, right, same, score, llr, probability, leftSpeaker, rightSpeaker, domain };
  });
  if (pairs > 0) onWarning?.(`${pairs} scored pairs are not in the key, and are left out.`);
  return keyed;
}
