// Loads a transformer from a published checkpoint or a Parlance model, in a local folder or on the hub.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError, type TaskOptions, checkSettings } from '@parlance/core';
import type { Weights } from '@parlance/engine';
import { fetchHubFolder, isHubSource } from '../../hub/download.js';
import { isModelFolder, readModelFolder } from '../../model/folder.js';
import type { StoredPart } from '../../parts.js';
import { settingsOf, tensorOf } from '../../stored-values.js';
import { readArchitecture, readPooling } from './published-settings.js';
import { readPublishedWeights } from './published-weights.js';
import { TOKENIZER_FILE, type TransformerSettings, transformerSettingsSchema } from './settings.js';
import { transformerWeightShapes } from './weights.js';

/** A transformer with its own pooling and token limit. `embeddingSize` is set if the weights hold a LUAR head. */
export interface Backbone extends TransformerSettings {
  /** Named as in `transformerWeightShapes`. */
  weights: Weights;
  tokenizerJson: string;
}

const WEIGHTS_FILE = 'model.safetensors';
const FIXES = {
  [WEIGHTS_FILE]:
    'Pickled weights are never read: save the model again with save_pretrained(), or name a revision that has safetensors',
  [TOKENIZER_FILE]: 'Write it with AutoTokenizer.from_pretrained(name).save_pretrained(folder)',
};

/** `source` is `hf:owner/name[@revision]`, a folder that transformers saved, or a Parlance model or run folder. */
export async function loadBackbone(source: string, options: TaskOptions = {}): Promise<Backbone> {
  return readBackbone(isHubSource(source) ? await fetchHubFolder(source, options) : source, source);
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

/** `folder` is the local copy of `source`. */
export async function readBackbone(folder: string, source: string): Promise<Backbone> {
  const ours = [folder, join(folder, 'model')].find(isModelFolder);
  if (ours) {
    const { encoder } = await readModelFolder(ours);
    if (encoder?.kind === 'luar' || encoder?.kind === 'pretrained') return backboneOf(encoder);
    throw new InputError(`${source} is not a transformer model, so it cannot serve as a backbone.`);
  }
  if (!isPublishedFolder(folder)) {
    const found = existsSync(folder) ? 'holds neither config.json nor model.json' : 'does not exist';
    throw new InputError(`${source} ${found}. Name a model's folder, or a hub model as hf:owner/name.`);
  }
  // The record names a hub commit, but no path of this machine.
  const record = isHubSource(source)
    ? `${source.split('@')[0]}@${basename(folder)}`
    : basename(resolve(folder));
  return readPublished(folder, source, record);
}

/** Checks a stored part of kind 'luar' or 'pretrained'. */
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

async function readPublished(folder: string, source: string, record: string): Promise<Backbone> {
  const architecture = await readArchitecture(folder);
  for (const [file, fix] of Object.entries(FIXES)) {
    if (!existsSync(join(folder, file))) throw new InputError(`${source} has no ${file}. ${fix}.`);
  }
  const { isLuar } = architecture;
  const { lowercase, maxTokens, ...pooling } = await readPooling(folder);
  const { weights, layers } = await readPublishedWeights(join(folder, WEIGHTS_FILE), isLuar);
  // Sizes come from the weights, because older LUAR checkpoints state none.
  const [vocabularySize, hidden] = weights['embeddings.words'].shape;
  const [positions] = weights['embeddings.positions'].shape;
  const positionOffset = architecture.model_type === 'bert' ? 0 : (architecture.pad_token_id ?? 1) + 1;
  const config = {
    ...{ layers, hidden, vocabularySize, positions, positionOffset },
    heads: architecture.num_attention_heads ?? 12,
    intermediate: weights['layers.0.feedForward.input.bias'].shape[0],
    layerNormEpsilon: architecture.layer_norm_eps ?? (isLuar ? 1e-5 : 1e-12),
    dropout: architecture.hidden_dropout_prob,
    attentionDropout: architecture.attention_probs_dropout_prob,
  };
  const settings = {
    config,
    source: record,
    maxTokens: Math.min(maxTokens ?? Infinity, positions - positionOffset),
    ...(isLuar
      ? { embeddingSize: weights['head.bias'].shape[0] }
      : { ...pooling, episodeAttention: false, pooling: 'mean' }),
  };
  const tokenizerJson = new TextDecoder().decode(await readFile(join(folder, TOKENIZER_FILE)));
  return backboneOf({
    kind: source,
    settings: checkSettings(transformerSettingsSchema, settings, source),
    weights,
    files: { [TOKENIZER_FILE]: lowercase ? lowercasing(tokenizerJson, source) : tokenizerJson },
  });
}

/** Moves sentence-transformers' `do_lower_case` into the tokenizer. */
function lowercasing(tokenizerJson: string, source: string): string {
  try {
    const tokenizer = JSON.parse(tokenizerJson) as { normalizer: unknown };
    const normalizers = [{ type: 'Lowercase' }, ...(tokenizer.normalizer ? [tokenizer.normalizer] : [])];
    return JSON.stringify({ ...tokenizer, normalizer: { type: 'Sequence', normalizers } });
  } catch (error) {
    throw new InputError(`${source}: ${TOKENIZER_FILE} is not valid JSON.`, { cause: error });
  }
}
