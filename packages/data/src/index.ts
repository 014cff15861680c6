export type { Corpus, Trimming } from './corpus/corpus.js';
export { type Document, type DocumentEntry, type DocumentLabels, SPLITS, type Split } from './document.js';
export type { Batch, Epoch, Sample, Sampler } from './sampling/sampler.js';
export { LEVELS, type Level, type ScoredTrial, type Trial } from './trial.js';
