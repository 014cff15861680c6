// What fitting a model must share with running it. `@parlance/train` uses these; most programs do not need them.
export { answerOf } from './calibration/answers.js';
export { type Breaks, breakMeasurer, forEachGap, usualBreaks } from './calibration/breaks.js';
export { MIN_WORDS } from './calibration/condition.js';
export { type Conventions, measureConventions } from './calibration/conventions.js';
export {
  type Measures,
  WORD_MEASURES,
  type WordMeasures,
  deviation,
  foreignness,
  lengthTerms,
  measureLayout,
  noveltyMeter,
  wordMeasurer,
} from './calibration/novelty.js';
export {
  LENGTH_ALLOWANCE,
  conditionedRatio,
  logRatio,
  pairLengths,
  shareOf,
  withinTested,
} from './calibration/ratio.js';
export type { Conditions, FamiliarSpeech, LayoutCue, LengthFit, Norm } from './calibration/schema.js';
export { charactersShape } from './encoders/counting/characters.js';
export { TERMS_FILE } from './encoders/counting/terms.js';
export { bucketOf, tfidfShape, tfidfTerms } from './encoders/counting/tfidf.js';
export { wordsOf } from './encoders/counting/tokens.js';
export {
  type StyleCounts,
  type StyleVocabulary,
  styleCounter,
  viewsFor,
} from './encoders/stylometric/counter.js';
export { styleFeatures } from './encoders/stylometric/encoder.js';
export { type SpokenView, spokenTerms } from './encoders/stylometric/spoken-views.js';
export { VIEWS, type View, termsOfView, tokenise } from './encoders/stylometric/views.js';
export { dot, expectedRoot, unitLength } from './maths.js';
export { twoCovarianceShape, withoutDirections } from './scorers/two-covariance.js';
export { MAX_MEMBERS, MAX_MEMBER_DEPTH, checkMembers } from './model/folder.js';
export type { LineWeighing, StoredLines } from './model/description.js';
export { lineShift } from './model/lines.js';
export { hashSpeaker, seenSpeakers, speakerRecords } from './model/speakers.js';
export { profileText } from './model/text-profile.js';
export { codePointsOf, compressionFeatures, compressionShape } from './scorers/compression.js';
export { ratesShape } from './scorers/rates.js';
export { fusionWeights, splitVector } from './model/fusion.js';
export { CENTRED_UNIT, meanWeights } from './phrases/centre.js';
export {
  type ByRole,
  type PhraseNetwork,
  ROLES,
  readNetwork,
  storeNetwork,
  weighRuns,
} from './phrases/network.js';
export {
  COSINE_FLOOR,
  type Overlap,
  type PhraseWeighing,
  type Phrases,
  isScored,
  loadPhrases,
  overlapOf,
  phraseScore,
  phraseTerms,
} from './phrases/phrases.js';
export { type TextRuns, findRuns, wordingOf } from './phrases/runs.js';
export { FREQUENCY_UNIT, INPUTS, USAGE, type UsageTable, runDescriber, storeUsage } from './phrases/usage.js';
