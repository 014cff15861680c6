// A transformer's settings, weights and tokenizer together: what LUAR is built on.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@parlance/core';
import type { Weights } from '@parlance/engine';
import type { StoredPart } from '../../parts.js';
import { settingsOf, tensorOf } from '../../stored-values.js';
import { TOKENIZER_FILE, type TransformerSettings, transformerSettingsSchema } from './settings.js';
import { transformerWeightShapes } from './weights.js';

/** A transformer with its own pooling and token limit. `embeddingSize` is set if the weights hold a LUAR head. */
export interface Backbone extends TransformerSettings {
  /** Named as in `transformerWeightShapes`. */
  weights: Weights;
  tokenizerJson: string;
}

/** The backbone without its upper layers. */
export function withFirstLayers(backbone: Backbone, layers: number): Backbone {
  if (layers > backbone.config.layers) {
    throw new InputError(`The backbone has ${backbone.config.layers} layers, so ${layers} cannot be kept.`);
  }
  const config = { ...backbone.config, layers };
  const names = Object.keys(transformerWeightShapes(config, backbone.embeddingSize));
  return {
    ...backbone,
    config,
    weights: Object.fromEntries(names.map((name) => [name, backbone.weights[name]])),
  };
}

export function isPublishedFolder(folder: string): boolean {
  return existsSync(join(folder, 'config.json'));
}

/** `encoder` is that of the model `source`, which may be of any kind. */
export function backboneFrom(encoder: StoredPart | undefined, source: string): Backbone {
  if (encoder && Object.hasOwn(encoder.files, TOKENIZER_FILE) && 'config' in encoder.settings) {
    return backboneOf(encoder);
  }
  throw new InputError(`${source} is not a transformer model, so it cannot serve as a backbone.`);
}

/** Checks a stored transformer. */
export function backboneOf(part: StoredPart): Backbone {
  const settings = settingsOf(part, transformerSettingsSchema);
  for (const [name, shape] of Object.entries(
    transformerWeightShapes(settings.config, settings.embeddingSize, settings.pooling),
  )) {
    tensorOf(part, name, shape);
  }
  if (!Object.hasOwn(part.files, TOKENIZER_FILE))
    throw new InputError(`the ${part.kind} encoder lacks ${TOKENIZER_FILE}.`);
  return { ...settings, weights: part.weights, tokenizerJson: part.files[TOKENIZER_FILE] };
}
