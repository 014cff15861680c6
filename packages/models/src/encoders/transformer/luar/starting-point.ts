// Where LUAR's training starts: a published transformer, a LUAR checkpoint, or new weights and a new vocabulary.
import type { Random } from '@parlance/core';
import type { TensorData } from '@parlance/engine';
import type { EncoderContext } from '../../../network/definition.js';
import { filled, uniform, zeros } from '../../../network/initialisers.js';
import { trainingDocuments } from '../../../network/vocabulary.js';
import type { StoredPart } from '../../../parts.js';
import { type Backbone, backboneFrom, backboneOf, withFirstLayers } from '../backbone.js';
import { buildTokenizer, extendTokenizer } from '../build-tokenizer.js';
import type { BackboneConfig } from '../settings.js';
import { pooledSize, transformerWeightShapes } from '../weights.js';
import type { LuarRecipe } from './recipe.js';

type StartingPoint = Pick<Backbone, 'config' | 'weights' | 'tokenizerJson' | 'source' | 'keptWords'>;

/** BERT's. */
const INITIAL_DEVIATION = 0.02;

function newWeight(name: string, shape: number[], random: Random): TensorData {
  if (name.endsWith('.bias')) return zeros(shape);
  return filled(shape, () => (name.endsWith('.scale') ? 1 : INITIAL_DEVIATION * random.normal()));
}

async function newBackbone(
  recipe: LuarRecipe,
  sizes: Exclude<LuarRecipe['backbone'], string>,
  context: EncoderContext,
): Promise<StartingPoint> {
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

/** A published tokenizer spells any word already. One that was built from a corpus learns this corpus's words. */
async function withNewWords(
  from: StoredPart,
  recipe: LuarRecipe,
  context: EncoderContext,
): Promise<Backbone> {
  const backbone = backboneOf(from);
  if (backbone.source !== undefined) return backbone;
  const { hidden, vocabularySize: known } = backbone.config;
  const { tokenizerJson, vocabularySize, parts } = await extendTokenizer(
    backbone.tokenizerJson,
    trainingDocuments(context),
    {
      size: typeof recipe.backbone === 'string' ? known : recipe.backbone.vocabulary,
      minSpeakers: recipe.minSpeakers,
    },
  );
  const words = zeros([vocabularySize, hidden]);
  words.values.set(backbone.weights['embeddings.words'].values);
  // A new token starts as the mean of the two that it joins, so texts read much as they did.
  parts.forEach(([left, right], added) => {
    for (let column = 0; column < hidden; column++) {
      words.values[(known + added) * hidden + column] =
        (words.values[left * hidden + column] + words.values[right * hidden + column]) / 2;
    }
  });
  return {
    ...backbone,
    tokenizerJson,
    config: { ...backbone.config, vocabularySize },
    weights: { ...backbone.weights, 'embeddings.words': words },
  };
}

async function backboneFor(recipe: LuarRecipe, context: EncoderContext): Promise<StartingPoint> {
  const { backbone, layers } = recipe;
  const lower = (whole: Backbone): Backbone => (layers ? withFirstLayers(whole, layers) : whole);
  if (context.from) return lower(await withNewWords(context.from, recipe, context));
  if (typeof backbone !== 'string') return newBackbone(recipe, backbone, context);
  return lower(backboneFrom(await context.readEncoder(backbone), backbone));
}

/** A checkpoint's head is kept if it has the shape that the recipe asks for. */
export async function startingPoint(recipe: LuarRecipe, context: EncoderContext): Promise<StartingPoint> {
  const { embeddingSize, pooling } = recipe;
  const start = await backboneFor(recipe, context);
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
