// What fitting a model must share with running it. `@parlance/train` uses these; most programs do not need them.
export { answerOf } from './calibration/answers.js';
export { charactersShape } from './encoders/counting/characters.js';
export { TERMS_FILE } from './encoders/counting/terms.js';
export { bucketOf, tfidfShape, tfidfTerms } from './encoders/counting/tfidf.js';
export { wordsOf } from './encoders/counting/tokens.js';
export {
  type StyleCounts,
  type StyleVocabulary,
  expectedRoot,
  styleCounter,
  styleFeatures,
} from './encoders/stylometric/encoder.js';
export { VIEWS, type View, termsOfView, tokenise } from './encoders/stylometric/views.js';
export { unitLength } from './maths.js';
export { twoCovarianceShape } from './scorers/two-covariance.js';
export { MAX_MEMBERS, MAX_MEMBER_DEPTH } from './model/folder.js';
export { hashSpeaker, seenSpeakers } from './model/speakers.js';
export { profileText } from './model/text-profile.js';
export { codePointsOf, compressionFeatures, compressionShape } from './scorers/compression.js';
