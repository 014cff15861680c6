// Which documents without a speaker a network learns from.
import type { TaskOptions } from '@parlance/core';
import { type Corpus, withSplits } from '@parlance/data';
import { PLUGIN } from '@parlance/models/internal';
import type { NeuralRecipe } from './schema.js';

export function takesUnlabelled({ sampler }: NeuralRecipe): boolean {
  return sampler.kind !== PLUGIN && sampler.unlabelled === true;
}

/**
 * Splitting by speaker leaves these documents in no split, so they join train here if the recipe takes them. One from
 * a conversation of dev or test stays out, because it may be more speech of a held-out speaker.
 */
export function withUnlabelled(corpus: Corpus, recipe: NeuralRecipe, { onMessage }: TaskOptions): Corpus {
  const { entries } = corpus;
  const heldOut = new Set(
    entries.flatMap(({ split, conversation }) => (split && split !== 'train' ? (conversation ?? []) : [])),
  );
  const isUsable = entries.map(
    ({ speaker, split, conversation }) =>
      speaker === undefined && (split ? split === 'train' : !heldOut.has(conversation!)),
  );
  const count = isUsable.filter(Boolean).length;
  if (count === 0 || recipe.sampler.kind === PLUGIN) return corpus;
  const documents = `${count} ${count === 1 ? 'document' : 'documents'} without a speaker`;
  if (!takesUnlabelled(recipe)) {
    onMessage?.(`Set sampler.unlabelled=true for the network to learn from ${documents} too.`);
    return corpus;
  }
  onMessage?.(`The network also learns from ${documents}.`);
  return withSplits(
    corpus,
    entries.map(({ split }, row) => (isUsable[row] ? 'train' : split)),
  );
}
