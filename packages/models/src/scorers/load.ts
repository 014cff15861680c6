// Makes a scorer from its stored form.
import { InputError } from '@parlance/core';
import type { Scorer, StoredPart } from '../parts.js';
import { loadBayesScorer } from './bayes.js';
import { loadCompressionScorer } from './compression.js';
import { cosineScorer, distanceScorer } from './geometric.js';
import { loadMlpScorer } from './mlp.js';
import { loadTwoCovarianceScorer } from './two-covariance.js';

type ScorerLoader = (stored: StoredPart, dimension: number) => Scorer | Promise<Scorer>;

const LOADERS = new Map<string, ScorerLoader>([
  ['cosine', () => cosineScorer],
  ['distance', () => distanceScorer],
  ['bayes', loadBayesScorer],
  ['two-covariance', loadTwoCovarianceScorer],
  ['compression', loadCompressionScorer],
  ['mlp', loadMlpScorer],
]);

/** `dimension` is the length of the vectors to be scored. */
export async function loadScorer(stored: StoredPart, dimension: number): Promise<Scorer> {
  const loader = LOADERS.get(stored.kind);
  if (!loader) throw new InputError(`this release has no scorer "${stored.kind}". Upgrade Parlance.`);
  return loader(stored, dimension);
}
