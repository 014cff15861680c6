// Documents and corpora
export { openCorpus, saveCorpus, writeCorpus } from './corpus/corpus-file.js';
export type { Corpus } from './corpus/corpus.js';
export { indexedCorpus, memoryCorpus, withSplits } from './corpus/indexed-corpus.js';
export { joinCorpora, openCorpora } from './corpus/join-corpora.js';
export { type Document, type DocumentEntry, type DocumentLabels, SPLITS, type Split } from './document.js';
export { type CorpusDescription, describeCorpus } from './describe-corpus.js';

// Reading transcripts
export { type IngestOptions, ingest } from './ingest/ingest.js';
export { type IngestPreview, previewIngest } from './ingest/preview.js';
export { type TranscriptOptions, readTranscript } from './ingest/read-transcript.js';
export type { IngestReport } from './ingest/report.js';
export { FORMATS, type Format } from './readers/formats.js';
export type { Passage, ReadContext, Reader, Turn } from './readers/reader.js';

// Changing text
export { LAYOUTS, type Layout, relayout } from './text/layouts.js';
export { halfOf } from './text/measure.js';
export { cropWords, spokenWords } from './text/words.js';
export { NORMALISATIONS, type Normalisation, normalise } from './text/normalise.js';
export { type Trimming, trim } from './text/trim.js';

// Splits and trials
export { type SplitOptions, assignSplits, splitsLike } from './splits/assign-splits.js';
export { LEVELS, type Level, type ScoredTrial, type Trial } from './trial.js';
export { type TrialOptions, makeTrials } from './trials/make-trials.js';
export { applyKey } from './trials/apply-key.js';
export { readPanAnswers, writePanAnswers } from './trials/pan-answers.js';
export { readScores, readTrials, writeScores, writeTrials } from './trials/trial-files.js';
export { drawFisherTrials } from './trials/fisher-trials.js';
export { type TrialLists, keepKnownTrials, readTrialLists, splitsFromTrials } from './trials/trial-lists.js';

// Batches for training
export type { Batch, Epoch, Sample, Sampler } from './sampling/sampler.js';
export { type PairSamplerSettings, pairSampler, pairSamplerSchema } from './sampling/pair-sampler.js';
export {
  type SpeakerSamplerSettings,
  speakerSampler,
  speakerSamplerSchema,
} from './sampling/speaker-sampler.js';

export {
  /** @deprecated Only Parlance itself needs it, from `data/internal`. */
  type EmbeddingSource,
  /** @deprecated Only Parlance itself needs it, from `data/internal`. */
  copyWithSplits,
  /** @deprecated Only Parlance itself needs it, from `data/internal`. */
  isLocalLabel,
  /** @deprecated Only Parlance itself needs it, from `data/internal`. */
  trimmingSchema,
  /** @deprecated Only Parlance itself needs it, from `data/internal`. */
  writeEmbeddings,
} from './internal.js';
