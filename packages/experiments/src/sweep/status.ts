// Where a sweep stands, read from its folder.
import { type Sweep, isRunning, pathsOf, readResults } from './folder.js';
import { type SweepRun, runsOf } from './plan.js';
import { type LeaderboardRow, leaderboardOf, rungsSoFar, scoreIn } from './standings.js';

/** `waiting` is for the rest of its rung, and `halted` was stopped by successive halving. */
export type RunState = 'pending' | 'running' | 'waiting' | 'halted' | 'finished' | 'failed';

export interface SweepRunStatus extends SweepRun {
  state: RunState;
  /** The metric after each rung. */
  scores: number[];
  failure?: string;
  run: string;
  log: string;
}

/** The state of each of a sweep's runs, and the leaderboard so far. */
export interface SweepStatus {
  metric: string;
  /** Nothing is due, though some runs may have failed. */
  isComplete: boolean;
  leaderboard: LeaderboardRow[];
  trials: SweepRunStatus[];
}

/** Reads how far a sweep has come. */
export async function sweepStatus(sweep: Sweep): Promise<SweepStatus> {
  const { plan } = sweep;
  const results = await readResults(sweep);
  const rungs = rungsSoFar(plan, results);
  const current = rungs.length - 1;
  const members = new Set(rungs[current].runs.map((run) => run.index));

  const stateOf = async (run: SweepRun): Promise<RunState> => {
    const result = results[run.index];
    if (result.isFinished) return 'finished';
    if (result.failure !== undefined) return 'failed';
    if (!members.has(run.index)) return 'halted';
    if (scoreIn(current, result) !== undefined) return 'waiting';
    return (await isRunning(sweep, run)) ? 'running' : 'pending';
  };
  const runs: SweepRunStatus[] = [];
  for (const run of runsOf(plan)) {
    const { scores, failure } = results[run.index];
    const { run: folder, log } = pathsOf(sweep, run);
    runs.push({ ...run, state: await stateOf(run), scores, failure, run: folder, log });
  }
  return {
    metric: plan.metric,
    isComplete: rungs[current].due.length === 0,
    leaderboard: leaderboardOf(plan, results),
    trials: runs,
  };
}
