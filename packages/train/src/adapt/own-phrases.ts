// The phrases of a model that is adapted with a few labelled speakers. Without labels they added nothing on dev.
import type { TaskOptions } from '@parlance/core';
import type { Document } from '@parlance/data';
import type { StoredModel, StoredPart } from '@parlance/models';
import { type PhraseNetwork, findRuns, readNetwork } from '@parlance/models/internal';
import { countUsage, countedText } from '../phrases/count-usage.js';
import { unweighedPart } from '../phrases/fit-phrases.js';
import { formulaNetwork, withFormulaSubject } from '../phrases/formula.js';
import { phrasesSchema } from '../phrases/settings.js';

/** A few people's documents seldom hold both sides of a conversation, so nothing could show that less is safe. */
export const FADE = 1.5;

/** From so few documents, the formula finds a shared subject better than a trained network does. */
export function networkFor({ phrases }: StoredModel): PhraseNetwork {
  return phrases ? withFormulaSubject(readNetwork(phrases)) : formulaNetwork();
}

export function ownPhrases(
  documents: readonly Document[],
  network: PhraseNetwork,
  options: TaskOptions,
): Promise<StoredPart> {
  const texts = documents.map((document) => countedText(document, findRuns(document.utterances)));
  return unweighedPart(network, countUsage(texts, phrasesSchema.parse({}).minSpeakers), documents, options);
}
