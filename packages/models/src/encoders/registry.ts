// The built-in encoders, by the `kind` that a model stores.
import type { StoredNetwork } from '../network/open.js';
import type { Encoder, StoredPart } from '../parts.js';
import { loadCharactersEncoder } from './counting/characters.js';
import { loadTfidfEncoder } from './counting/tfidf.js';
import * as networks from './networks.js';
import { loadStylometricEncoder } from './stylometric/encoder.js';
import { pretrained } from './transformer/encoder.js';

export const NETWORKS = { ...networks };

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
