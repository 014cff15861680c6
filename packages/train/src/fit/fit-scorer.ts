// Fits the scorer that a recipe names, on the vectors of a frozen encoder.
import { InputError } from '@parlance/core';
import type { Level, Trial } from '@parlance/data';
import type { Model, StoredPart } from '@parlance/models';
import { PLUGIN, loadPlugins, rowsOfTrials, withPluginLines } from '@parlance/models/internal';
import type { FitContext } from '../data/context.js';
import { drawnTrials, givenTrials, pairKey, sampleTrials } from '../data/trial-set.js';
import { sampleSpeakers, speakerKey } from '../data/vocabulary.js';
import { isTrainedHere } from '../neural/trained-encoders.js';
import { pluginPart } from '../parts.js';
import type { ScorerContext, ScorerFitter } from '../scorers/definition.js';
import { SCORERS, type ScorerSettings } from '../scorers/registry.js';
import type { SpeakerVector } from '../scorers/two-covariance.js';

export function plainScorer(kind: string, settings: StoredPart['settings'] = {}): StoredPart {
  return { kind, settings, weights: {}, files: {} };
}

/** `embedder` is used for its encoder only. `bayes` is the layer that was trained with that encoder. */
export async function fitScorer(
  settings: ScorerSettings,
  embedder: Model,
  bayes: StoredPart | undefined,
  context: FitContext,
): Promise<StoredPart> {
  const { seed, signal, onProgress, onMessage, onWarning, device, threads } = context;
  const encoder = embedder.stored.encoder!;
  const given: ScorerContext = {
    ...{ seed, signal, onProgress, onMessage, onWarning, bayes },
    encoder,
    engine: isTrainedHere(encoder) ? { runtime: 'tensorflow', device, threads } : undefined,
    speakerVectors: (limit) => embedSpeakers(embedder, limit, context),
    trials: (level, limit) => embedTrainTrials(embedder, level, limit, context),
  };
  if (settings.kind !== PLUGIN) {
    const fitter = SCORERS[settings.kind] as ScorerFitter<typeof settings>;
    return { ...plainScorer(settings.kind), ...(await fitter.fit?.(settings, given)) };
  }
  const found = pluginPart<ScorerFitter>(await loadPlugins(context.plugins), 'scorers', settings);
  const fit = withPluginLines(found.plugin, () => found.part.fit?.(found.settings, given));
  const { weights = {}, files = {}, settings: own = found.settings } = (await fit()) ?? {};
  return {
    kind: PLUGIN,
    settings: { name: settings.name, settings: own, code: found.plugin.code },
    weights,
    files,
  };
}

async function* embedSpeakers(
  embedder: Model,
  limit: number,
  context: FitContext,
): AsyncGenerator<SpeakerVector> {
  const { corpus } = context;
  const rows = sampleSpeakers(corpus, corpus.rowsIn('train'), limit);
  let done = 0;
  for await (const { vectors } of embedder.embedCorpus(corpus, rows, context)) {
    for (const vector of vectors) {
      const entry = corpus.entries[rows[done++]];
      yield { speaker: speakerKey(entry), domain: entry.domain, vector };
    }
  }
}

/** Given trials are used whatever their level. */
async function embedTrainTrials(
  embedder: Model,
  level: Level | 'all',
  limit: number,
  context: FitContext,
): Promise<{ vectors: Map<string, Float32Array>; trials: Trial[] }> {
  const { trainTrials } = context;
  const set = trainTrials
    ? givenTrials(context.corpus, trainTrials, 'train')
    : await drawnTrials(context.corpus, 'train', context);
  const chosen = set.trials.filter((trial) => trainTrials || level === 'all' || trial.level === level);
  if (chosen.length === 0) {
    throw new InputError(
      `The train split of ${set.corpus.name} gives no ${level} trials. Set scorer.level=base.`,
    );
  }
  const trials = sampleTrials([...new Map(chosen.map((trial) => [pairKey(trial), trial])).values()], limit);
  const vectors = new Map<string, Float32Array>();
  for await (const batch of embedder.embedCorpus(set.corpus, rowsOfTrials(set.corpus, trials), context)) {
    batch.ids.forEach((id, index) => vectors.set(id, batch.vectors[index]));
  }
  return { vectors, trials };
}
