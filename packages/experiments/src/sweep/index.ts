export { collectSweep } from './collect.js';
export { type SlurmSettings, type SweepConfig, readSweepConfig } from './config.js';
export { type Sweep, isSweepFolder, openSweep, readSweep } from './folder.js';
export { runSweepLocally } from './local.js';
export { type SweepPlan, planSweep } from './plan.js';
export { runSweepTrial, trainSweepRun } from './single.js';
export { type SlurmTask, cancelSweep, queuedTasks, submitSweep, waitForSlurm } from './slurm.js';
export type { LeaderboardRow } from './standings.js';
export { type SweepStatus, sweepStatus } from './status.js';
