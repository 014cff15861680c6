// Where LUAR's training starts: a published transformer, a LUAR checkpoint, or new weights and a new vocabulary.
import type { Random } from '@parlance/core';
import type { TensorData } from '@parlance/engine';
import {
  type Backbone,
  type BackboneConfig,
  buildTokenizer,
  loadBackbone,
  pooledSize,
  transformerWeightShapes,
  withFirstLayers,
} from '@parlance/models';
import { filled, uniform, zeros } from '../../initialisers.js';
import type { NetworkContext } from '../../network.js';
import { trainingDocuments } from '../scan.js';
import type { LuarRecipe } from './schema.js';

type Start = Pick<Backbone, 'config' | 'weights' | 'tokenizerJson' | 'source' | 'keptWords'>;

/** BERT's. */
const INITIAL_DEVIATION = 0.02;

function newWeight(name: string, shape: number[], random: Random): TensorData {
  if (name.endsWith('.bias')) return zeros(shape);
  return filled(shape, () => (name.endsWith('.scale') ? 1 : INITIAL_DEVIATION * random.normal()));
}

async function newBackbone(
  recipe: LuarRecipe,
  sizes: Exclude<LuarRecipe['backbone'], string>,
  context: NetworkContext,
): Promise<Start> {
  const { vocabulary, lowercase, ...shape } = sizes;
  const { tokenizerJson, vocabularySize } = await buildTokenizer(trainingDocuments(context), {
    size: vocabulary,
    lowercase,
    minSpeakers: recipe.minSpeakers,
  });
  const config: BackboneConfig = {
    ...shape,
    layers: recipe.layers ?? shape.layers,
    vocabularySize,
    // Later positions would never be trained.
    positions: recipe.trainTokens,
    positionOffset: 0,
    layerNormEpsilon: 1e-5,
    dropout: 0.1,
    attentionDropout: 0.1,
  };
  const shapes = Object.entries(transformerWeightShapes(config));
  const weights = Object.fromEntries(
    shapes.map(([name, each]) => [name, newWeight(name, each, context.random)]),
  );
  return { config, weights, tokenizerJson };
}

async function publishedBackbone(
  recipe: LuarRecipe,
  source: string,
  context: NetworkContext,
): Promise<Start> {
  const backbone = await loadBackbone(source, context);
  return recipe.layers ? withFirstLayers(backbone, recipe.layers) : backbone;
}

/** A checkpoint's head is kept if it has the shape that the recipe asks for. */
export async function startingPoint(recipe: LuarRecipe, context: NetworkContext): Promise<Start> {
  const { backbone, embeddingSize, pooling } = recipe;
  const start = await (typeof backbone === 'string'
    ? publishedBackbone(recipe, backbone, context)
    : newBackbone(recipe, backbone, context));
  const shape = [pooledSize(start.config, pooling), embeddingSize];
  if ('head.kernel' in start.weights) {
    const found = start.weights['head.kernel'].shape;
    if (found.join() === shape.join()) return start;
    context.onWarning?.(
      `The checkpoint's head is ${found.join(' × ')} and the recipe's is ${shape.join(' × ')}, so it is not kept.`,
    );
  }
  const weights = Object.fromEntries(
    Object.entries(start.weights).filter(([name]) => !name.startsWith('head.')),
  );
  if (embeddingSize > 0) {
    weights['head.kernel'] = uniform(shape, shape[0] ** -0.5, context.random);
    weights['head.bias'] = zeros([embeddingSize]);
  }
  return { ...start, weights };
}
