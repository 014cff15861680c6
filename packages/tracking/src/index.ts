export { describeChanges, flattenSettings } from './flatten.js';
export type { MetricLine } from './metric-log.js';
export { type StoredRun, findRuns, readMetrics, readRun } from './read.js';
export { type RunRecord, type RunStatus, hasRecord as isRunFolder } from './record.js';
export { type Report, logReport } from './report.js';
export { type Run, type RunOptions, openRun } from './run.js';
export { type RunComparison, compareRuns } from './compare.js';
export { type MlflowSettings, mlflowSettings } from './mlflow/settings.js';
export { type SyncOptions, type SyncResult, syncRuns } from './mlflow/sync.js';
