// What the author of an encoder needs. docs/plugins.md builds one.
export type { Arrays, TensorData, Weights } from '@parlance/engine';
export type { NetworkOps, Outputs, Pass, Port, Size, Value } from '@parlance/engine/network';
export {
  /** zod, for the schema of a part's settings. */
  z,
} from 'zod';
export { tokeniseDocument as tokenise } from './network/tokens.js';
export {
  type Draw,
  type EncoderContext,
  type Network,
  type NetworkEncoder,
  type Start,
  defineEncoder,
} from './network/definition.js';
export { filled, glorot, uniform, zeros } from './network/initialisers.js';
export { exclusion, lengthMask, maskedMax, maskedMean } from './network/masks.js';
export { padSequences, roundUpToBucket, roundUpToShare } from './network/padding.js';
export { type VocabularyOptions, buildVocabulary, trainingDocuments } from './network/vocabulary.js';
export type { Attention, Scorer, StoredPart, Transcript } from './parts.js';
