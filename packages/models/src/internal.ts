// What the other Parlance packages need of this one. It can change in any release.
export * from './encoders/adhominem/index.js';
export * from './encoders/transformer/index.js';
export * from './fitting.js';
export { isModelFolder, refuseModelOverwrite } from './model/folder.js';
export { rowsOfTrials } from './model/score-trials.js';
export { withModelSplits } from './model/splits.js';
