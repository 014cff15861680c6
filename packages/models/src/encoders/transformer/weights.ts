// The names and shapes of a transformer encoder's weights. Matrices are [in, out].
//
//   x = norm(words[id] + positions[positionOffset + place])      BERT's token type 0 is folded into `positions`
//   x = norm(x + output(attend(qkv(x))))                         columns of qkv: queries, keys, values; each by head
//   x = norm(x + output(gelu(input(x))))
//   vector = head(pooled utterances)                             only with an `embeddingSize`
import { range } from '@parlance/core';
import type { BackboneConfig, Pooling, TransformerSettings } from './settings.js';

/** MPNet's: half for tokens before, and half for tokens after. */
export const DISTANCE_BUCKETS = 32;

type Shapes = Record<string, number[]>;

/** The length of the pooled utterances, before any head. */
export function pooledSize({ hidden }: BackboneConfig, pooling: Pooling): number {
  return pooling === 'weighted+max' ? 2 * hidden : hidden;
}

/** The length of a document's vector. */
export function dimensionOf({ embeddingSize, config, pooling }: TransformerSettings): number {
  return embeddingSize ?? pooledSize(config, pooling);
}

export function transformerWeightShapes(
  config: BackboneConfig,
  embeddingSize?: number,
  pooling: Pooling = 'max',
): Shapes {
  const { hidden, intermediate } = config;
  const dense = (name: string, input: number, output: number): Shapes => ({
    [`${name}.kernel`]: [input, output],
    [`${name}.bias`]: [output],
  });
  const norm = (name: string): Shapes => ({ [`${name}.scale`]: [hidden], [`${name}.bias`]: [hidden] });
  const layers = range(config.layers).flatMap((layer) =>
    Object.entries({
      ...dense(`layers.${layer}.attention.qkv`, hidden, 3 * hidden),
      ...dense(`layers.${layer}.attention.output`, hidden, hidden),
      ...norm(`layers.${layer}.attention.norm`),
      ...dense(`layers.${layer}.feedForward.input`, hidden, intermediate),
      ...dense(`layers.${layer}.feedForward.output`, intermediate, hidden),
      ...norm(`layers.${layer}.feedForward.norm`),
    }),
  );
  return {
    'embeddings.words': [config.vocabularySize, hidden],
    'embeddings.positions': [config.positions, hidden],
    ...norm('embeddings.norm'),
    ...(config.distanceBias && { 'embeddings.distances': [DISTANCE_BUCKETS, config.heads] }),
    ...Object.fromEntries(layers),
    ...(embeddingSize === undefined ? {} : dense('head', pooledSize(config, pooling), embeddingSize)),
  };
}
