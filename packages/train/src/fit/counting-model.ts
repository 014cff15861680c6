// The stylometric recipe's encoder and scorer alone, for the parts that lean on a counting model.
import { type StoredModel, openModel } from '@parlance/models';
import type { FitContext } from '../data/context.js';
import { loadRecipe } from '../recipes/load.js';
import type { Overrides } from '../recipes/overrides.js';
import { fitEncoder } from './fit-encoder.js';
import { fitScorer, plainScorer } from './fit-scorer.js';

/** It has no phrases and no calibration. `set` changes the recipe. */
export async function fitCounting(context: FitContext, set?: Overrides): Promise<StoredModel> {
  const recipe = await loadRecipe('stylometric', { set });
  const { name, normalisation } = recipe;
  const { encoder } = await fitEncoder(recipe, recipe.encoder!, context);
  const outline = { name, trimming: context.corpus.trimming, normalisation, encoder };
  const embedder = await openModel({ ...outline, scorer: plainScorer('cosine') });
  return { ...outline, scorer: await fitScorer(recipe.scorer!, embedder, undefined, context) };
}
