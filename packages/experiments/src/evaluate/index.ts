export { type Audit, type AuditOptions, auditScores } from '../audit/audit.js';
export { auditTables } from '../audit/tables.js';
export {
  type ModelEvaluation,
  type ModelEvaluationOptions,
  evaluateModel,
  withSpeakers,
} from './evaluate-model.js';
export { type EvaluationReport, evaluationPage } from './report.js';
export { evaluationTables } from './tables.js';
export { type ErrorText, type WorstTrial, describeWorstTrial, worstTrials } from './worst-trials.js';
