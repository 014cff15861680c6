export type { PairCondition, TextCondition } from './calibration/condition.js';
export * from './encoders/adhominem/index.js';
export * from './encoders/transformer/index.js';
export { type OnnxExport, exportOnnx } from './export-onnx.js';
export * from './fitting.js';
export type {
  AnswerRule,
  Calibration,
  StoredModel,
  TextStatistics,
  TrainingRecord,
} from './model/description.js';
export type { Contribution } from './model/explain.js';
export { isModelFolder, refuseModelOverwrite, saveModel } from './model/folder.js';
export { type LoadOptions, loadModel, openModel, readModel } from './model/load.js';
export type { Comparison, Model, Text, TextOptions } from './model/model.js';
export { type ScoreOptions, rowsOfTrials, scoreTrials, scoreVectors } from './model/score-trials.js';
export { withModelSplits } from './model/splits.js';
export type { TextProfile } from './model/text-profile.js';
export type {
  Attention,
  Encoder,
  EncoderLoader,
  Features,
  InferenceOptions,
  Scorer,
  StoredPart,
  Transcript,
} from './parts.js';
export { loadScorer } from './scorers/load.js';
