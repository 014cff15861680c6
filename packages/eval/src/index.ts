export { type Difference, type LevelComparison, compareScores } from './compare-scores.js';
export {
  type DomainResult,
  type Evaluation,
  type EvaluationOptions,
  type LevelResult,
  evaluateScores,
} from './evaluate-scores.js';
export type { LevelName } from './levels.js';
export {
  type CalibrationError,
  type MatchRates,
  type ReliabilityBin,
  calibrationError,
  cllr,
  matchRates,
  minCllr,
  reliabilityCurve,
} from './metrics/calibration.js';
export {
  type DetPoint,
  type RocPoint,
  type TippettPoint,
  detCurve,
  rocCurve,
  tippettCurve,
} from './metrics/curves.js';
export { auc, eer, minDcf } from './metrics/discrimination.js';
export { type Placing, type RetrievalMeasures, placingOf, retrievalMeasures } from './metrics/retrieval.js';
export { type PanEdition, type PanMeasures, panMeasures } from './pan/measures.js';
export * from './report/index.js';
export {
  BOOTSTRAP_METHODS,
  type BootstrapMethod,
  type BootstrapOptions,
  type Interval,
} from './statistics/bootstrap.js';
export { type TestResult, pairedTTest, wilcoxonTest } from './statistics/paired-tests.js';

export {
  /** @deprecated Only Parlance itself needs it, from `eval/internal`. */
  type Page,
  /** @deprecated Only Parlance itself needs it, from `eval/internal`. */
  type PageSection,
  /** @deprecated Only Parlance itself needs it, from `eval/internal`. */
  escapeHtml,
  /** @deprecated Only Parlance itself needs it, from `eval/internal`. */
  htmlFigure,
  /** @deprecated Only Parlance itself needs it, from `eval/internal`. */
  htmlPage,
  /** @deprecated Only Parlance itself needs it, from `eval/internal`. */
  probit,
} from './internal.js';
