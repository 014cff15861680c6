export { type Audit, type AuditOptions, auditScores } from '../audit/audit.js';
export { auditTables } from '../audit/tables.js';
export { type ModelEvaluation, type ModelEvaluationOptions, evaluateModel } from './evaluate-model.js';
export type { LengthResult } from './lengths.js';
export { type EvaluationReport, evaluationPage } from './report.js';
export { evaluationSummary } from './summary.js';
export { evaluationTables } from './tables.js';
export { withSpeakers } from './trial-labels.js';
export { type WorstTrial, worstTrials } from './worst-trials.js';
