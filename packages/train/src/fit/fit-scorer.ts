// Fits the scorer that a recipe names, on the vectors of a frozen encoder.
import { InputError } from '@parlance/core';
import type { Level, Trial } from '@parlance/data';
import { type Model, type StoredPart, rowsOfTrials } from '@parlance/models';
import { drawnTrials, givenTrials, pairKey, sampleTrials } from '../data/trial-set.js';
import type { ScorerSettings } from '../recipes/parts.js';
import { fitCompressionScorer } from '../scorers/compression.js';
import type { FitContext } from '../data/context.js';
import { fitMlpScorer } from '../scorers/mlp.js';
import { type SpeakerVector, fitTwoCovarianceScorer } from '../scorers/two-covariance.js';
import { sampleSpeakers, speakerKey } from '../data/vocabulary.js';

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
  switch (settings.kind) {
    case 'cosine':
    case 'distance':
      return plainScorer(settings.kind);
    case 'bayes':
      if (bayes) return bayes;
      throw new InputError('The bayes scorer is trained by the bayes loss, which this recipe lacks.');
    case 'two-covariance':
      if (settings.lengthShare > 0 && embedder.stored.encoder?.kind !== 'stylometric') {
        throw new InputError('scorer.lengthShare needs the stylometric encoder. Set it to 0.');
      }
      return fitTwoCovarianceScorer(
        embedSpeakers(embedder, settings.maxDocuments, context),
        settings,
        context,
      );
    case 'mlp': {
      const { vectors, trials } = await embedTrainTrials(
        embedder,
        settings.level,
        settings.maxTrials,
        context,
      );
      return fitMlpScorer(vectors, trials, { ...context, ...settings });
    }
    case 'compression': {
      const { vectors, trials } = await embedTrainTrials(embedder, 'base', settings.maxTrials, context);
      return fitCompressionScorer(vectors, trials, settings, context);
    }
  }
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
    for (const vector of vectors) yield { speaker: speakerKey(corpus.entries[rows[done++]]), vector };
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
