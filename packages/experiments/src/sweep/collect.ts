// Turns the results so far into the leaderboard, the best recipe, the page and the parent run.
import { join } from 'node:path';
import { type TaskOptions, writeFileAtomic, writeSettingsFile } from '@parlance/core';
import { type RunStatus, logReport } from '@parlance/tracking';
import { SWEEP_FILES, type Sweep, exclusively, writeStored } from './folder.js';
import { leaderboardCsv, sweepPage } from './page.js';
import { type SweepStatus, sweepStatus } from './status.js';

export interface CollectOptions extends TaskOptions {
  /** Nothing is running any more, although runs are due. */
  isStopped?: boolean;
}

/** Can be called at any time, and again. */
export async function collectSweep(sweep: Sweep, options: CollectOptions = {}): Promise<SweepStatus> {
  const { folder, plan } = sweep;
  const status = await exclusively(folder, async () => {
    const now = await sweepStatus(sweep);
    const { metric, isComplete, leaderboard } = now;
    if (leaderboard.length === 0) return now;
    await writeStored(join(folder, SWEEP_FILES.leaderboard), { metric, isComplete, leaderboard });
    await writeFileAtomic(join(folder, SWEEP_FILES.table), leaderboardCsv(plan, leaderboard));
    await writeSettingsFile(join(folder, SWEEP_FILES.best), plan.points[leaderboard[0].point].recipe);
    await writeFileAtomic(join(folder, SWEEP_FILES.page), await sweepPage(sweep, now));
    return now;
  });
  await recordSweep(sweep, status, options);
  return status;
}

/** Keeps the sweep's own run up to date, in the folder and in MLflow. */
export async function recordSweep(
  { folder, plan }: Sweep,
  now: SweepStatus,
  options: CollectOptions,
): Promise<void> {
  const best = now.isComplete ? now.leaderboard.at(0) : undefined;
  const unfinished: RunStatus = options.isStopped ? 'stopped' : 'running';
  const { leaderboard, table, best: recipe, page } = SWEEP_FILES;
  await logReport(
    folder,
    {
      kind: 'sweep',
      settings: plan.search,
      corpusHash: plan.corpusHash,
      status: now.isComplete ? (best ? 'finished' : 'failed') : unfinished,
      summary: best && { [plan.metric]: best.mean },
      artifacts: now.isComplete || options.isStopped ? [leaderboard, table, recipe, page] : [],
    },
    options,
  );
}
