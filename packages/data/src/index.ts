export { copyWithSplits, openCorpus, saveCorpus, writeCorpus } from './corpus/corpus-file.js';
export { type EmbeddingSource, writeEmbeddings } from './corpus/embeddings-file.js';
export type { Corpus } from './corpus/corpus.js';
export { indexedCorpus, memoryCorpus, withSplits } from './corpus/indexed-corpus.js';
export { joinCorpora, openCorpora } from './corpus/join-corpora.js';
export { type Document, type DocumentEntry, type DocumentLabels, SPLITS, type Split } from './document.js';
export type { Batch, Epoch, Sample, Sampler } from './sampling/sampler.js';
export { type SplitOptions, assignSplits, splitsLike } from './splits/assign-splits.js';
export { LAYOUTS, type Layout, relayout } from './text/layouts.js';
export { halfOf } from './text/measure.js';
export { cropWords, spokenWords } from './text/words.js';
export { NORMALISATIONS, type Normalisation, normalise } from './text/normalise.js';
export { type Trimming, trim, trimmingSchema } from './text/trim.js';
export { LEVELS, type Level, type ScoredTrial, type Trial } from './trial.js';
export { type TrialOptions, makeTrials } from './trials/make-trials.js';
export { applyKey } from './trials/apply-key.js';
export { readPanAnswers, writePanAnswers } from './trials/pan-answers.js';
export { readScores, readTrials, writeScores, writeTrials } from './trials/trial-files.js';
export { type PairSamplerSettings, pairSampler, pairSamplerSchema } from './sampling/pair-sampler.js';
export {
  type SpeakerSamplerSettings,
  speakerSampler,
  speakerSamplerSchema,
} from './sampling/speaker-sampler.js';
export { type CorpusDescription, describeCorpus } from './corpus/describe-corpus.js';
export { type IngestOptions, ingest } from './ingest/ingest.js';
export { type TranscriptOptions, readTranscript } from './ingest/read-transcript.js';
export type { IngestReport } from './ingest/report.js';
export { FORMATS, type Format } from './readers/formats.js';
export type { Reader } from './readers/reader.js';
export { drawFisherTrials } from './trials/fisher-trials.js';
export { type TrialLists, keepKnownTrials, readTrialLists, splitsFromTrials } from './trials/trial-lists.js';
export { isLocalLabel } from './ingest/voice-labels.js';
