// Carries a trained AdHominem's sizes and weights over to a new one, whose vocabulary may be larger.
import type { TaskOptions } from '@parlance/core';
import type { TensorData, Weights } from '@parlance/engine';
import type { StoredPart } from '../../parts.js';
import { settingsOf, tensorOf } from '../../stored-values.js';
import type { AdhominemRecipe } from './recipe.js';
import { adhominemSettingsSchema } from './settings.js';
import { type AdhominemVocabulary, UNKNOWN_ID, readVocabulary } from './vocabulary.js';
import { adhominemWeightShapes } from './weights.js';

/** The settings that decide the shapes of the weights. */
const SIZES = [
  'characterSize',
  'characterFilters',
  'filterWidth',
  'wordSize',
  'wordHidden',
  'windowHidden',
  'vectorSize',
] as const;

export function withSizesOf(
  from: StoredPart,
  recipe: AdhominemRecipe,
  options: TaskOptions,
): AdhominemRecipe {
  const settings = settingsOf(from, adhominemSettingsSchema);
  const changed = SIZES.filter((size) => settings[size] !== recipe[size]);
  if (changed.length > 0) {
    const sizes = changed.map((size) => `${size} ${settings[size]}`).join(', ');
    options.onWarning?.(`The sizes of the starting model take the place of the recipe's: ${sizes}.`);
  }
  return { ...recipe, ...Object.fromEntries(changed.map((size) => [size, settings[size]])) };
}

/** A new word, character or topic starts as the unknown one, which is how the trained model read it. */
export function inheritedWeights(from: StoredPart, vocabulary: AdhominemVocabulary): Weights {
  const known = readVocabulary(from.files);
  const shapes = adhominemWeightShapes(settingsOf(from, adhominemSettingsSchema), known);
  for (const [name, shape] of Object.entries(shapes)) tensorOf(from, name, shape);
  const { words, characters, topics } = vocabulary.lists;
  return {
    ...Object.fromEntries(Object.keys(shapes).map((name) => [name, from.weights[name]])),
    words: withRows(from.weights.words, [
      ...words.map((word) => known.wordId(word)),
      ...[undefined, ...topics].map((topic) => known.topicId(topic)),
    ]),
    characters: withRows(
      from.weights.characters,
      characters.map((character) => known.characterId(character)),
    ),
  };
}

/** The table's padding row and unknown row, and then `rows`. */
function withRows({ shape: [, width], values: table }: TensorData, rows: number[]): TensorData {
  const all = [0, UNKNOWN_ID, ...rows];
  const values = new Float32Array(all.length * width);
  all.forEach((row, place) => values.set(table.subarray(row * width, (row + 1) * width), place * width));
  return { shape: [all.length, width], values };
}
