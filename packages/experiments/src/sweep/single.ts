// One trial by its index, which is what a task of any scheduler's job array runs.
import { InputError } from '@parlance/core';
import { collectSweep, recordSweep } from './collect.js';
import { type Sweep, type TrialResult, isRunning, readResults, writeResult } from './folder.js';
import { type SweepTrial, refuseChangedInputs, trialsOf } from './plan.js';
import { rungsSoFar } from './standings.js';
import { sweepStatus } from './status.js';
import { type TrialOptions, runTrial } from './trial.js';

export interface SingleOptions extends TrialOptions {
  /** The place among this rung's trials. In rung 0 that is the trial's own number. */
  index: number;
  rung?: number;
  /** Count unfinished trials of earlier rungs as failed, because the scheduler has ended them. */
  skipUnfinished?: boolean;
}

/** Undefined if so many points failed that this place is empty. The last trial to end writes the leaderboard. */
export async function runSweepTrial(
  sweep: Sweep,
  options: SingleOptions,
): Promise<(SweepTrial & TrialResult) | undefined> {
  const { index, rung = 0 } = options;
  const { plan } = sweep;
  if (!(rung in plan.rungs)) throw new InputError(`--rung must be from 0 to ${plan.rungs.length - 1}.`);
  const places = plan.rungs[rung].points * plan.seeds.length;
  if (!(Number.isInteger(index) && index >= 0 && index < places))
    throw new InputError(`--index must be from 0 to ${places - 1}.`);
  await refuseChangedInputs(plan);
  const trial = (await membersOf(sweep, rung, options.skipUnfinished)).at(index);
  await recordSweep(sweep, await sweepStatus(sweep), options);
  const result = trial && (await runTrial(sweep, trial, rung, options));
  if ((await sweepStatus(sweep)).isComplete) await collectSweep(sweep, options);
  return trial && result && { ...trial, ...result };
}

async function membersOf(sweep: Sweep, rung: number, skipUnfinished = false): Promise<SweepTrial[]> {
  if (rung === 0) return trialsOf(sweep.plan);
  for (;;) {
    const results = await readResults(sweep);
    const known = rungsSoFar(sweep.plan, results);
    if (rung < known.length) return known[rung].trials;
    for (const trial of known[known.length - 1].due) {
      if (!skipUnfinished || (await isRunning(sweep, trial))) {
        throw new InputError(
          `Rung ${rung} cannot start: trial ${trial.index} has not finished rung ${known.length - 1}. Wait for it, or if it was lost pass --skip-unfinished.`,
        );
      }
      const failure = 'Its job ended without a result: it may have run out of time or memory.';
      await writeResult(sweep, trial, { ...results[trial.index], failure });
    }
  }
}
