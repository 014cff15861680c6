// Where a sweep stands, read from its folder.
import { type Sweep, isRunning, pathsOf, readResults } from './folder.js';
import { type SweepTrial, trialsOf } from './plan.js';
import { type LeaderboardRow, leaderboardOf, rungsSoFar, scoreIn } from './standings.js';

/** `waiting` is for the rest of its rung, and `halted` was stopped by successive halving. */
export type TrialState = 'pending' | 'running' | 'waiting' | 'halted' | 'finished' | 'failed';

export interface TrialStatus extends SweepTrial {
  state: TrialState;
  /** The metric after each rung. */
  scores: number[];
  failure?: string;
  run: string;
  log: string;
}

export interface SweepStatus {
  metric: string;
  /** Nothing is due, though some trials may have failed. */
  isComplete: boolean;
  leaderboard: LeaderboardRow[];
  trials: TrialStatus[];
}

export async function sweepStatus(sweep: Sweep): Promise<SweepStatus> {
  const { plan } = sweep;
  const results = await readResults(sweep);
  const rungs = rungsSoFar(plan, results);
  const current = rungs.length - 1;
  const members = new Set(rungs[current].trials.map((trial) => trial.index));

  const stateOf = async (trial: SweepTrial): Promise<TrialState> => {
    const result = results[trial.index];
    if (result.isFinished) return 'finished';
    if (result.failure !== undefined) return 'failed';
    if (!members.has(trial.index)) return 'halted';
    if (scoreIn(current, result) !== undefined) return 'waiting';
    return (await isRunning(sweep, trial)) ? 'running' : 'pending';
  };
  const trials: TrialStatus[] = [];
  for (const trial of trialsOf(plan)) {
    const { scores, failure } = results[trial.index];
    const { run, log } = pathsOf(sweep, trial);
    trials.push({ ...trial, state: await stateOf(trial), scores, failure, run, log });
  }
  return {
    metric: plan.metric,
    isComplete: rungs[current].due.length === 0,
    leaderboard: leaderboardOf(plan, results),
    trials,
  };
}
