// One run by its index, which is what a task of any scheduler's job array runs.
import { InputError } from '@parlance/core';
import { collectSweep, recordSweep } from './collect.js';
import { type Sweep, type RunResult, isRunning, readResults, writeResult } from './folder.js';
import { type SweepRun, refuseChangedInputs, runsOf } from './plan.js';
import { rungsSoFar } from './standings.js';
import { sweepStatus } from './status.js';
import { type SweepRunOptions, trainRung } from './run.js';

export interface SingleOptions extends SweepRunOptions {
  /** The place among this rung's runs. In rung 0 that is the run's own number. */
  index: number;
  rung?: number;
  /** Count unfinished runs of earlier rungs as failed, because the scheduler has ended them. */
  skipUnfinished?: boolean;
}

/** Undefined if so many points failed that this place is empty. The last run to end writes the leaderboard. */
export async function trainSweepRun(
  sweep: Sweep,
  options: SingleOptions,
): Promise<(SweepRun & RunResult) | undefined> {
  const { index, rung = 0 } = options;
  const { plan } = sweep;
  if (!(rung in plan.rungs)) throw new InputError(`--rung must be from 0 to ${plan.rungs.length - 1}.`);
  const places = plan.rungs[rung].points * plan.seeds.length;
  if (!(Number.isInteger(index) && index >= 0 && index < places))
    throw new InputError(`--index must be from 0 to ${places - 1}.`);
  await refuseChangedInputs(plan);
  const run = (await membersOf(sweep, rung, options.skipUnfinished)).at(index);
  await recordSweep(sweep, await sweepStatus(sweep), options);
  const result = run && (await trainRung(sweep, run, rung, options));
  if ((await sweepStatus(sweep)).isComplete) await collectSweep(sweep, options);
  return run && result && { ...run, ...result };
}

async function membersOf(sweep: Sweep, rung: number, skipUnfinished = false): Promise<SweepRun[]> {
  if (rung === 0) return runsOf(sweep.plan);
  for (;;) {
    const results = await readResults(sweep);
    const known = rungsSoFar(sweep.plan, results);
    if (rung < known.length) return known[rung].runs;
    for (const run of known[known.length - 1].due) {
      if (!skipUnfinished || (await isRunning(sweep, run))) {
        throw new InputError(
          `Rung ${rung} cannot start: trial ${run.index} has not finished rung ${known.length - 1}. Wait for it, or if it was lost pass --skip-unfinished.`,
        );
      }
      const failure = 'Its job ended without a result: it may have run out of time or memory.';
      await writeResult(sweep, run, { ...results[run.index], failure });
    }
  }
}

/** @deprecated It is now called `trainSweepRun`. */
export const runSweepTrial = trainSweepRun;
