// The measures of the PAN authorship verification tasks. An answer of exactly 0.5 is a non-answer.
import { mean } from '@parlance/core';
import { auc } from '../metrics/discrimination.js';
import type { Labels } from '../metrics/ranking.js';

/** 2020 counts a non-answer as "same" in F0.5u and leaves Brier out of `overall`. Later years agree with 2021. */
export type PanEdition = 2020 | 2021 | 2022 | 2023;

/** The measures of PAN's authorship verification task. */
export interface PanMeasures {
  auc: number;
  c_at_1: number;
  f1: number;
  f05u: number;
  /** One minus the mean squared error, so that higher is better. */
  brier: number;
  overall: number;
}

/** Unrounded. As in PAN's evaluator, a measure that is undefined on these trials is 0. */
export function panMeasures(
  answers: ArrayLike<number>,
  same: Labels,
  edition: PanEdition = 2021,
): PanMeasures {
  const area = auc(answers, same) || 0;
  const positives = { same: 0, different: 0, unanswered: 0 };
  const negatives = { same: 0, different: 0, unanswered: 0 };
  let squaredError = 0;
  for (let trial = 0; trial < answers.length; trial++) {
    const answer = answers[trial];
    (same[trial] ? positives : negatives)[
      answer === 0.5 ? 'unanswered' : answer > 0.5 ? 'same' : 'different'
    ]++;
    squaredError += (answer - (same[trial] ? 1 : 0)) ** 2;
  }
  const total = answers.length;
  const unanswered = positives.unanswered + negatives.unanswered;
  const c_at_1 = ((positives.same + negatives.different) * (1 + unanswered / total)) / total;
  const f1 = fScore(1, positives.same, positives.different, negatives.same);
  const f05u =
    edition === 2020
      ? fScore(
          0.5,
          positives.same + positives.unanswered,
          positives.different,
          negatives.same + negatives.unanswered,
        )
      : fScore(0.5, positives.same, positives.different + unanswered, negatives.same);
  const brier = 1 - squaredError / total;
  const overall = mean(edition === 2020 ? [area, c_at_1, f1, f05u] : [area, c_at_1, f1, f05u, brier]);
  return { auc: area, c_at_1, f1, f05u, brier, overall };
}

function fScore(beta: number, hits: number, misses: number, falseAlarms: number): number {
  const weightedHits = (1 + beta ** 2) * hits;
  return hits === 0 ? 0 : weightedHits / (weightedHits + beta ** 2 * misses + falseAlarms);
}
