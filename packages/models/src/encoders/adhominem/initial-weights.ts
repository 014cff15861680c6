// AdHominem's first weights.
import type { Random } from '@parlance/core';
import type { TensorData, Weights } from '@parlance/engine';
import { filled, glorotLimit, uniform, zeros } from '../../network/initialisers.js';
import type { AdhominemRecipe } from './recipe.js';
import type { AdhominemVocabulary } from './vocabulary.js';
import { adhominemWeightShapes } from './weights.js';

/** By gate: input, forget, candidate, output. */
const LSTM_BIASES = { paper: [0, 2.5, 0, 1], glorot: [0, 1, 0, 0] };

function paperLimit(name: string): number {
  if (name === 'words' || name.startsWith('convolution')) return 0.1;
  if (name.startsWith('metric')) return 0.4;
  return name === 'characters' || name.includes('attention') ? 0.03 : 0.05;
}

export function initialWeights(
  recipe: AdhominemRecipe,
  vocabulary: AdhominemVocabulary,
  random: Random,
): Weights {
  const initial = (name: string, shape: number[]): TensorData => {
    if (/ward\.bias$/.test(name)) {
      return filled(shape, (index) => LSTM_BIASES[recipe.initialisation][Math.floor((4 * index) / shape[0])]);
    }
    if (name.endsWith('bias')) return zeros(shape);
    const isTable = name === 'words' || name === 'characters';
    const limit = recipe.initialisation === 'paper' ? paperLimit(name) : isTable ? 0.5 : glorotLimit(shape);
    const weight = uniform(shape, limit, random);
    if (isTable) weight.values.fill(0, 0, shape[1]); // The padding row.
    return weight;
  };
  const shapes = Object.entries(adhominemWeightShapes(recipe, vocabulary));
  return Object.fromEntries(shapes.map(([name, shape]) => [name, initial(name, shape)]));
}
