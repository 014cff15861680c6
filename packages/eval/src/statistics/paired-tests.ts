// Two-sided tests on paired differences, equal to SciPy's `ttest_rel` and `wilcoxon` with their defaults.
import { mean, sum } from '@parlance/core';
import { rank } from '../metrics/ranking.js';
import { normalTails, studentTails } from '../distributions.js';

/** The outcome of a significance test. */
export interface TestResult {
  statistic: number;
  pValue: number;
}

const EXACT_LIMIT = 50;
const EXACT_LIMIT_WITH_TIES = 13;

/** If every difference is zero, the statistic is 0 and p is 1, where SciPy gives NaN. */
export function pairedTTest(differences: readonly number[]): TestResult {
  if (differences.every((difference) => difference === 0)) return { statistic: 0, pValue: 1 };
  const count = differences.length;
  const centre = mean(differences);
  const variance = sum(differences.map((difference) => (difference - centre) ** 2)) / (count - 1);
  const statistic = centre / Math.sqrt(variance / count);
  return { statistic, pValue: studentTails(statistic, count - 1) };
}

/** The signed-rank test. Zero differences are dropped, and the statistic is the smaller rank sum. */
export function wilcoxonTest(differences: readonly number[]): TestResult {
  const nonZero = differences.filter((difference) => difference !== 0);
  const count = nonZero.length;
  if (count === 0) return { statistic: 0, pValue: 1 };
  const { groupOf, positive, negative } = rank(
    nonZero.map(Math.abs),
    nonZero.map((difference) => difference > 0),
  );
  const tieSizes = positive.map((size, group) => size + negative[group]);
  let ranked = 0;
  const midRanks = tieSizes.map((size) => (ranked += size) - (size - 1) / 2);
  const total = (count * (count + 1)) / 2;
  const above = sum(midRanks.map((midRank, group) => midRank * positive[group]));
  const statistic = Math.min(above, total - above);

  const hasTiesOrZeros = tieSizes.length < differences.length;
  if (differences.length <= (hasTiesOrZeros ? EXACT_LIMIT_WITH_TIES : EXACT_LIMIT)) {
    const ranks = Array.from(groupOf, (group) => midRanks[group]);
    return { statistic, pValue: Math.min(1, 2 * chanceOfRankSumAtMost(statistic, ranks)) };
  }
  const variance = (total * (2 * count + 1)) / 12 - sum(tieSizes.map((size) => size ** 3 - size)) / 48;
  return { statistic, pValue: normalTails((statistic - total / 2) / Math.sqrt(variance)) };
}

/** Over all assignments of signs. Ranks are doubled, because a tied one may end in a half. */
function chanceOfRankSumAtMost(limit: number, ranks: readonly number[]): number {
  const ways = new Float64Array(2 * limit + 1);
  ways[0] = 1;
  for (const doubled of ranks.map((value) => 2 * value)) {
    for (let total = ways.length - 1; total >= doubled; total--) ways[total] += ways[total - doubled];
  }
  return sum(ways) / 2 ** ranks.length;
}
