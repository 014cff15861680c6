// The built-in encoders, by the `kind` that a model stores.
import type { StoredNetwork } from '../network/open.js';
import type { Encoder, StoredPart } from '../parts.js';
import { adhominem } from './adhominem/encoder.js';
import { loadCharactersEncoder } from './counting/characters.js';
import { loadTfidfEncoder } from './counting/tfidf.js';
import { loadStylometricEncoder } from './stylometric/encoder.js';
import { luar, pretrained } from './transformer/encoder.js';

/** The networks that a recipe can train. A line here is all that recipes, training, loading and export need. */
export const NETWORKS = {
  adhominem,
  luar,
};

/** An encoder that is no network, and runs in JavaScript. */
export interface CountingEncoder {
  load(stored: StoredPart): Encoder;
}

export const ENCODERS = new Map(
  Object.entries<StoredNetwork | CountingEncoder>({
    ...NETWORKS,
    pretrained,
    characters: { load: loadCharactersEncoder },
    stylometric: { load: loadStylometricEncoder },
    tfidf: { load: loadTfidfEncoder },
  }),
);
