// Promotion and ranking. Both depend on the results alone, never on their order, so all executors agree.
import { mean, sum } from '@parlance/core';
import type { TrialResult } from './folder.js';
import { type SweepPlan, type SweepTrial, trialsOf } from './plan.js';
import type { Assignments } from './points.js';

export interface LeaderboardRow {
  rank: number;
  point: number;
  settings: Assignments;
  /** The last rung in which the point has a score. */
  rung: number;
  mean: number;
  /** The sample standard deviation over seeds. Null for one seed. */
  deviation: number | null;
  trials: { index: number; seed: number; score: number }[];
}

export interface Rung {
  /** Each seed of each point that got this far. A trial's place here is its `--index` in this rung. */
  trials: SweepTrial[];
  /** Those with neither a score nor a failure. */
  due: SweepTrial[];
}

export function scoreIn(rung: number, { scores, isFinished }: TrialResult): number | undefined {
  return scores.at(rung) ?? (isFinished ? scores.at(-1) : undefined);
}

/** The rungs whose members are known: up to the first that has trials due. */
export function rungsSoFar(plan: SweepPlan, results: readonly TrialResult[]): Rung[] {
  const rungs: Rung[] = [];
  let trials = trialsOf(plan);
  for (const rung of plan.rungs.keys()) {
    const due = trials.filter(
      ({ index }) => scoreIn(rung, results[index]) === undefined && results[index].failure === undefined,
    );
    rungs.push({ trials, due });
    if (due.length > 0 || rung === plan.rungs.length - 1) break;
    const promoted = rankRung(plan, results, rung, trials).slice(0, plan.rungs[rung + 1].points);
    trials = trialsOf(
      plan,
      promoted.map((row) => row.point).sort((a, b) => a - b),
    );
  }
  return rungs;
}

/** Points that trained for longer come first, since scores from different rungs cannot be compared. */
export function leaderboardOf(plan: SweepPlan, results: readonly TrialResult[]): LeaderboardRow[] {
  const rows = new Map<number, LeaderboardRow>();
  for (const [rung, { trials }] of [...rungsSoFar(plan, results).entries()].reverse()) {
    for (const row of rankRung(plan, results, rung, trials)) {
      if (!rows.has(row.point)) rows.set(row.point, { rank: rows.size + 1, ...row });
    }
  }
  return [...rows.values()];
}

function rankRung(
  plan: SweepPlan,
  results: readonly TrialResult[],
  rung: number,
  members: SweepTrial[],
): Omit<LeaderboardRow, 'rank'>[] {
  const rows = [...new Set(members.map((trial) => trial.point))].flatMap((point) => {
    const trials = trialsOf(plan, [point]).flatMap(({ index, seed }) => {
      const score = scoreIn(rung, results[index]);
      return score === undefined ? [] : [{ index, seed, score }];
    });
    if (trials.length === 0) return [];
    const average = mean(trials.map((trial) => trial.score));
    const squares = sum(trials.map(({ score }) => (score - average) ** 2));
    const deviation = trials.length > 1 ? Math.sqrt(squares / (trials.length - 1)) : null;
    return [{ point, settings: plan.points[point].settings, rung, mean: average, deviation, trials }];
  });
  return rows.sort((a, b) => (plan.lowerIsBetter ? a.mean - b.mean : b.mean - a.mean) || a.point - b.point);
}
