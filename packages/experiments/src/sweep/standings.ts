// Promotion and ranking. Both depend on the results alone, never on their order, so all executors agree.
import { mean, sum } from '@parlance/core';
import type { RunResult } from './folder.js';
import { type SweepPlan, type SweepRun, runsOf } from './plan.js';
import type { Assignments } from './points.js';

/** One point of a sweep, with its mean score over the seeds. */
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
  /** Each seed of each point that got this far. A run's place here is its `--index` in this rung. */
  runs: SweepRun[];
  /** Those with neither a score nor a failure. */
  due: SweepRun[];
}

export function scoreIn(rung: number, { scores, isFinished }: RunResult): number | undefined {
  return scores.at(rung) ?? (isFinished ? scores.at(-1) : undefined);
}

/** The rungs whose members are known: up to the first that has runs due. */
export function rungsSoFar(plan: SweepPlan, results: readonly RunResult[]): Rung[] {
  const rungs: Rung[] = [];
  let runs = runsOf(plan);
  for (const rung of plan.rungs.keys()) {
    const due = runs.filter(
      ({ index }) => scoreIn(rung, results[index]) === undefined && results[index].failure === undefined,
    );
    rungs.push({ runs, due });
    if (due.length > 0 || rung === plan.rungs.length - 1) break;
    const promoted = rankRung(plan, results, rung, runs).slice(0, plan.rungs[rung + 1].points);
    runs = runsOf(
      plan,
      promoted.map((row) => row.point).sort((a, b) => a - b),
    );
  }
  return rungs;
}

/** Points that trained for longer come first, since scores from different rungs cannot be compared. */
export function leaderboardOf(plan: SweepPlan, results: readonly RunResult[]): LeaderboardRow[] {
  const rows = new Map<number, LeaderboardRow>();
  for (const [rung, { runs }] of [...rungsSoFar(plan, results).entries()].reverse()) {
    for (const row of rankRung(plan, results, rung, runs)) {
      if (!rows.has(row.point)) rows.set(row.point, { rank: rows.size + 1, ...row });
    }
  }
  return [...rows.values()];
}

function rankRung(
  plan: SweepPlan,
  results: readonly RunResult[],
  rung: number,
  members: SweepRun[],
): Omit<LeaderboardRow, 'rank'>[] {
  const rows = [...new Set(members.map((run) => run.point))].flatMap((point) => {
    const runs = runsOf(plan, [point]).flatMap(({ index, seed }) => {
      const score = scoreIn(rung, results[index]);
      return score === undefined ? [] : [{ index, seed, score }];
    });
    if (runs.length === 0) return [];
    const average = mean(runs.map((run) => run.score));
    const squares = sum(runs.map(({ score }) => (score - average) ** 2));
    const deviation = runs.length > 1 ? Math.sqrt(squares / (runs.length - 1)) : null;
    return [{ point, settings: plan.points[point].settings, rung, mean: average, deviation, trials: runs }];
  });
  return rows.sort((a, b) => (plan.lowerIsBetter ? a.mean - b.mean : b.mean - a.mean) || a.point - b.point);
}
