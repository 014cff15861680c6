// Run folders, and their mirror in MLflow.

// Reading and comparing runs. None of this needs a server.
export { type RunComparison, compareRuns } from './compare.js';
export { isLowerBetter } from './direction.js';
export { describeChanges, flattenSettings } from './flatten.js';
export type { MetricLine } from './metric-log.js';
export { type StoredRun, findRuns, readMetrics, readRun } from './read.js';
export { type RunRecord, type RunStatus, hasRecord as isRunFolder } from './record.js';

// Writing a run of your own, as `train`, `sweep` and `benchmark` do.
export { type Report, logReport } from './report.js';
export { type Run, type RunOptions, openRun } from './run.js';

// MLflow.
export { type MlflowSettings, mlflowSettings } from '@parlance/core/mlflow';
export { type Evaluation, logEvaluation } from './mlflow/evaluation.js';
export { type SyncOptions, type SyncResult, syncRuns } from './mlflow/sync.js';
