export * from './encoders/adhominem/index.js';
export * from './encoders/transformer/index.js';
export type { Attention, Encoder, EncoderLoader, InferenceOptions, StoredPart, Transcript } from './parts.js';
