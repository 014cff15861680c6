// Reads a folder that transformers or sentence-transformers saved.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError, checkSettings } from '@parlance/core';
import { isHubSource } from '../../hub/download.js';
import { type Backbone, backboneOf } from './backbone.js';
import { FAMILIES, type Family } from './families.js';
import { readArchitecture, readPooling } from './published-settings.js';
import { readPublishedWeights } from './published-weights.js';
import { TOKENIZER_FILE, transformerSettingsSchema } from './settings.js';
import { loadTokenizer } from './tokenizer.js';

/** Refuses a model that cannot be run. It reads only the small files, so it can come before the weights' download. */
export async function checkPublished(folder: string, source: string): Promise<void> {
  await readArchitecture(folder);
  await readPooling(folder);
  if (!existsSync(join(folder, TOKENIZER_FILE))) {
    throw new InputError(
      `${source} has no ${TOKENIZER_FILE}. Write it with AutoTokenizer.from_pretrained(name).save_pretrained(folder).`,
    );
  }
}

/** `folder` is the local copy of `source`. */
export async function readPublished(folder: string, source: string): Promise<Backbone> {
  await checkPublished(folder, source);
  const architecture = await readArchitecture(folder);
  const { isLuar } = architecture;
  const family: Family = FAMILIES[architecture.model_type];
  const { lowercase, maxTokens = Infinity, poolsPrompt, ...pooling } = await readPooling(folder);
  const { weights, layers } = await readPublishedWeights(folder, source, family, isLuar);
  const given = new TextDecoder().decode(await readFile(join(folder, TOKENIZER_FILE)));
  const tokenizerJson = lowercase ? lowercasing(given, source) : given;

  // Sizes come from the weights, because older LUAR checkpoints state none.
  const [vocabularySize, hidden] = weights['embeddings.words'].shape;
  const [positions] = weights['embeddings.positions'].shape;
  const positionOffset = family.positionOffset(architecture.pad_token_id ?? 1);
  const config = {
    ...{ layers, hidden, vocabularySize, positions, positionOffset },
    ...(family.distances && { distanceBias: true }),
    heads: architecture.num_attention_heads ?? architecture.n_heads ?? 12,
    intermediate: weights['layers.0.feedForward.input.bias'].shape[0],
    layerNormEpsilon: architecture.layer_norm_eps ?? (isLuar ? 1e-5 : 1e-12),
    dropout: architecture.hidden_dropout_prob ?? architecture.dropout ?? 0.1,
    attentionDropout: architecture.attention_probs_dropout_prob ?? architecture.attention_dropout ?? 0.1,
  };
  const limit = Math.min(maxTokens, positions - positionOffset);
  const unpooled = pooling.prompt &&
    !poolsPrompt && {
      unpooledTokens: (await loadTokenizer(tokenizerJson)).encode(pooling.prompt, limit).length - 1,
    };
  const settings = {
    config,
    // The record names a hub commit, but no path of this machine.
    source: isHubSource(source) ? `${source.split('@')[0]}@${basename(folder)}` : basename(resolve(folder)),
    maxTokens: limit,
    ...(isLuar
      ? { embeddingSize: weights['head.bias'].shape[0] }
      : { ...pooling, ...unpooled, episodeAttention: false, pooling: 'mean' }),
  };
  return backboneOf({
    kind: source,
    settings: checkSettings(transformerSettingsSchema, settings, source),
    weights,
    files: { [TOKENIZER_FILE]: tokenizerJson },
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
