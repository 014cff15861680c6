// Names that the first release had at the package's root. They stay importable from there.
import { loadEncoder } from './encoders/load.js';
import type { EncoderLoader } from './parts.js';

export {
  /** @deprecated Moved to `@parlance/models/internal`. */
  adhominemInputs,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type AdhominemSettings,
  /** @deprecated Moved to `@parlance/models/internal`. */
  adhominemSettingsSchema,
  /** @deprecated Moved to `@parlance/models/internal`. */
  adhominemShape,
  /** @deprecated Moved to `@parlance/models/internal`. */
  AdhominemVocabulary,
  /** @deprecated Moved to `@parlance/models/internal`. */
  adhominemWeightShapes,
  /** @deprecated Moved to `@parlance/models/internal`. */
  answerOf,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type Backbone,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type BackboneConfig,
  /** @deprecated Moved to `@parlance/models/internal`. */
  backboneConfigSchema,
  /** @deprecated Moved to `@parlance/models/internal`. */
  bucketOf,
  /** @deprecated Moved to `@parlance/models/internal`. */
  buildTokenizer,
  /** @deprecated Moved to `@parlance/models/internal`. */
  charactersShape,
  /** @deprecated Moved to `@parlance/models/internal`. */
  codePointsOf,
  /** @deprecated Moved to `@parlance/models/internal`. */
  compressionFeatures,
  /** @deprecated Moved to `@parlance/models/internal`. */
  compressionShape,
  /** @deprecated Moved to `@parlance/models/internal`. */
  encodeSafetensors,
  /** @deprecated Moved to `@parlance/models/internal`. */
  expectedRoot,
  /** @deprecated Moved to `@parlance/models/internal`. */
  fetchHubFolder,
  /** @deprecated Moved to `@parlance/models/internal`. */
  hashSpeaker,
  /** @deprecated Moved to `@parlance/models/internal`. */
  isModelFolder,
  /** @deprecated Moved to `@parlance/models/internal`. */
  JOINED_MAX_SCALE,
  /** @deprecated Moved to `@parlance/models/internal`. */
  loadBackbone,
  /** @deprecated Moved to `@parlance/models/internal`. */
  loadTokenizer,
  /** @deprecated Moved to `@parlance/models/internal`. */
  luarPart,
  /** @deprecated Moved to `@parlance/models/internal`. */
  maskableWords,
  /** @deprecated Moved to `@parlance/models/internal`. */
  MAX_MEMBER_DEPTH,
  /** @deprecated Moved to `@parlance/models/internal`. */
  MAX_MEMBERS,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type PackedRows,
  /** @deprecated Moved to `@parlance/models/internal`. */
  packRows,
  /** @deprecated Moved to `@parlance/models/internal`. */
  pooledSize,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type Pooling,
  /** @deprecated Moved to `@parlance/models/internal`. */
  POOLINGS,
  /** @deprecated Moved to `@parlance/models/internal`. */
  pretrainedEncoderSchema,
  /** @deprecated Moved to `@parlance/models/internal`. */
  profileText,
  /** @deprecated Moved to `@parlance/models/internal`. */
  readSafetensors,
  /** @deprecated Moved to `@parlance/models/internal`. */
  refuseModelOverwrite,
  /** @deprecated Moved to `@parlance/models/internal`. */
  rowsOfTrials,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type Safetensors,
  /** @deprecated Moved to `@parlance/models/internal`. */
  seenSpeakers,
  /** @deprecated Moved to `@parlance/models/internal`. */
  storePublishedEncoder,
  /** @deprecated Moved to `@parlance/models/internal`. */
  styleCounter,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type StyleCounts,
  /** @deprecated Moved to `@parlance/models/internal`. */
  styleFeatures,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type StyleVocabulary,
  /** @deprecated Moved to `@parlance/models/internal`. */
  TERMS_FILE,
  /** @deprecated Moved to `@parlance/models/internal`. */
  termsOfView,
  /** @deprecated Moved to `@parlance/models/internal`. */
  tfidfShape,
  /** @deprecated Moved to `@parlance/models/internal`. */
  tfidfTerms,
  /** @deprecated Moved to `@parlance/models/internal`. */
  tokenise,
  /** @deprecated Moved to `@parlance/models/internal`. */
  tokeniseDocument,
  /** @deprecated Moved to `@parlance/models/internal`. */
  tokeniseUtterance,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type Tokenizer,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type TransformerSettings,
  /** @deprecated Moved to `@parlance/models/internal`. */
  transformerWeightShapes,
  /** @deprecated Moved to `@parlance/models/internal`. */
  twoCovarianceShape,
  /** @deprecated Moved to `@parlance/models/internal`. */
  unitLength,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type View,
  /** @deprecated Moved to `@parlance/models/internal`. */
  VIEWS,
  /** @deprecated Moved to `@parlance/models/internal`. */
  VOCABULARY_FILE,
  /** @deprecated Moved to `@parlance/models/internal`. */
  windowDocument,
  /** @deprecated Moved to `@parlance/models/internal`. */
  type WindowedDocument,
  /** @deprecated Moved to `@parlance/models/internal`. */
  windowStarts,
  /** @deprecated Moved to `@parlance/models/internal`. */
  withFirstLayers,
  /** @deprecated Moved to `@parlance/models/internal`. */
  withModelSplits,
  /** @deprecated Moved to `@parlance/models/internal`. */
  wordsOf,
} from './internal.js';

/** @deprecated Use `openModel`. */
export const loadAdhominemEncoder: EncoderLoader = (stored, options) =>
  loadEncoder({ ...stored, kind: 'adhominem' }, { ...options, encoderLoaders: undefined });

/** @deprecated Use `openModel`. */
export const loadTransformerEncoder: EncoderLoader = (stored, options) =>
  loadEncoder({ ...stored, kind: 'pretrained' }, { ...options, encoderLoaders: undefined });
