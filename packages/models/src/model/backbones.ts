// Transformers by name or folder, as backbones and as frozen encoders.
import type { TaskOptions } from '@parlance/core';
import { type Backbone, backboneFrom } from '../encoders/transformer/backbone.js';
import { type PretrainedSettings, pretrainedPart } from '../encoders/transformer/pretrained.js';
import type { StoredPart } from '../parts.js';
import { readModel } from './source.js';

/** `source` is `hf:owner/name[@revision]`, a folder that transformers saved, or a Parlance model or run folder. */
export async function loadBackbone(source: string, options: TaskOptions = {}): Promise<Backbone> {
  return backboneFrom((await readModel(source, options)).encoder, source);
}

export async function storePublishedEncoder(
  settings: PretrainedSettings,
  options: TaskOptions = {},
): Promise<StoredPart> {
  return pretrainedPart((await readModel(settings.source, options)).encoder, settings);
}
