// Fits, trains or fetches the encoder that a recipe names.
import type { LoadOptions, StoredPart } from '@parlance/models';
import type { FitContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { type EncoderFitter, FITTED_ENCODERS, type MadeEncoder } from '../encoders/registry.js';
import { fitNeuralEncoder } from '../neural/fit.js';
import { refuseChangedPlugins } from '../neural/plugin-record.js';
import type { TrainedParts } from '../neural/selection.js';
import { openFitted } from '../neural/trained-encoders.js';
import { withUnlabelled } from '../neural/unlabelled.js';
import { type EncoderSettings, isNeuralEncoder } from '../recipes/parts.js';
import type { NeuralSettings, Recipe } from '../recipes/schema.js';
import { fitScorer, plainScorer } from './fit-scorer.js';

export interface FittedEncoder extends MadeEncoder, TrainedParts {
  metrics?: Record<string, number>;
  paused?: boolean;
}

export async function fitEncoder(
  recipe: Recipe,
  settings: EncoderSettings,
  context: FitContext,
): Promise<FittedEncoder> {
  const { normalisation, plugins } = recipe;
  const corpus = normalised(context.corpus, normalisation);
  if (!isNeuralEncoder(settings)) {
    const fitter = FITTED_ENCODERS[settings.kind] as EncoderFitter<typeof settings>;
    return fitter.fit(settings, { ...context, corpus }, normalisation);
  }
  await refuseChangedPlugins(plugins, context);
  const neural = { ...(recipe as NeuralSettings), encoder: settings };
  return fitNeuralEncoder(neural, {
    ...context,
    corpus: withUnlabelled(corpus, neural, context),
    devTrials: context.dev.trials,
    fitScorer: scorerFitter(recipe, context),
  });
}

/** Epochs are compared by the scorer that the model will have, so that is fitted at each evaluation. */
function scorerFitter(recipe: Recipe, given: FitContext): (parts: TrainedParts) => Promise<StoredPart> {
  const warned = new Set<string>();
  const context: FitContext & LoadOptions = {
    ...given,
    plugins: recipe.plugins,
    onWarning(message) {
      if (!warned.has(message)) given.onWarning?.(message);
      warned.add(message);
    },
  };
  const outline = {
    name: recipe.name,
    trimming: context.corpus.trimming,
    normalisation: recipe.normalisation,
  };
  return async ({ encoder, bayes }) => {
    const embedder = await openFitted({ ...outline, encoder, scorer: plainScorer('cosine') }, context);
    return fitScorer(recipe.scorer!, embedder, bayes, context).finally(() => embedder.dispose());
  };
}
