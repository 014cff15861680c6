// Chooses where a model declines to answer, for the best PAN overall score.
import { range } from '@parlance/core';
import { panMeasures } from '@parlance/eval';
import type { AnswerRule } from '@parlance/models';
import { answerOf } from '@parlance/models/internal';

/** The radii 0, 0.01, …, 0.3. The first best wins. */
export function tuneBand(llrs: readonly number[], same: readonly boolean[]): AnswerRule {
  const rules = range(31).map((step): AnswerRule => ({ kind: 'band', radius: step / 100 }));
  return bestOf(rules, (rule) => overall(rule, llrs, same));
}

/** PAN's grid of cosines 0.01, …, 0.98: every third value first, then every value around the best pair. */
export function tuneRescaling(scores: readonly number[], same: readonly boolean[]): AnswerRule {
  const best = (lows: number[], highs: number[]): { low: number; high: number } =>
    bestOf(
      lows.flatMap((low) =>
        highs.filter((high) => low >= 1 && low < high && high <= 98).map((high) => ({ low, high })),
      ),
      ({ low, high }) => overall({ kind: 'rescale', low: low / 100, high: high / 100 }, scores, same),
    );
  const coarse = range(33).map((step) => 3 * step + 1);
  const around = (centre: number): number[] => range(9).map((step) => centre - 4 + step);
  const rough = best(coarse, [...coarse, 98]);
  const { low, high } = best(around(rough.low), around(rough.high));
  return { kind: 'rescale', low: low / 100, high: high / 100 };
}

/** A band reads a value as a log-likelihood ratio, and a rescaling as a score. */
function overall(rule: AnswerRule, values: readonly number[], same: readonly boolean[]): number {
  const answers = values.map((value) => answerOf(rule, value, value));
  return panMeasures(answers, same).overall;
}

function bestOf<T>(candidates: readonly T[], quality: (candidate: T) => number): T {
  const qualities = candidates.map(quality);
  return candidates[qualities.indexOf(Math.max(...qualities))];
}
