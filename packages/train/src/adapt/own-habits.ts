// A stylometric model from a few dozen documents, with or without speakers. The two halves of a document have one
// speaker, which shows the habits that last, and two voices of one recording have two, which shows those of the subject.
import { type TaskOptions, groupBy } from '@parlance/core';
import { type Document, cropWords, memoryCorpus, spokenWords } from '@parlance/data';
import { type StoredModel, openModel } from '@parlance/models';
import { fitStylometricEncoder, stylometricEncoderSchema } from '../counting/stylometric.js';
import { normalised } from '../data/corpus-views.js';
import { speakerKey } from '../data/vocabulary.js';
import { plainScorer } from '../fit/fit-scorer.js';
import { loadRecipe } from '../recipes/load.js';
import { fitTwoCovarianceScorer, twoCovarianceSchema } from '../scorers/two-covariance.js';

/**
 * So few documents support few axes and rough weights. Most of the evidence is then in what the axes leave out.
 * Without labels the axes learn to tell the documents apart, and would call one person's own documents two people's.
 * So they are fewer still, and count for less.
 */
const SETTINGS = {
  unlabelled: { speakerPower: 0.4, dimensions: 3, residualWeight: 80, mostBetween: 0.5 },
  few: { speakerPower: 0.4, dimensions: 16, residualWeight: 80, mostBetween: Infinity },
  more: { speakerPower: 0.7, dimensions: 64, residualWeight: 25, mostBetween: Infinity },
};
const MORE_SPEAKERS = 25;

export function halvesOf(utterances: readonly string[]): [string[], string[]] {
  const { length } = spokenWords(utterances);
  const middle = length >> 1;
  return [cropWords(utterances, middle), cropWords(utterances, length - middle, middle)];
}

/** `speakers` is the number of labelled speakers that recur. `set` changes the stylometric recipe. */
export async function fitOwnHabits(
  documents: readonly Document[],
  speakers: number,
  options: TaskOptions,
  set: Record<string, unknown> = { name: 'own-habits' },
): Promise<StoredModel> {
  const halves = documents.flatMap((document) =>
    halvesOf(document.utterances).map((utterances, half): Document => ({
      id: `${half} ${document.id}`,
      speaker: speakerKey(document),
      conversation: `${half} ${document.conversation ?? document.id}`,
      domain: document.domain,
      split: 'train',
      utterances,
    })),
  );
  const alone = [...groupBy(documents, speakerKey).values()].filter(({ length }) => length === 1).length;
  const isLabelled = speakers > 0 && alone < documents.length / 2;
  const { speakerPower, mostBetween, ...settings } =
    SETTINGS[!isLabelled ? 'unlabelled' : speakers < MORE_SPEAKERS ? 'few' : 'more'];
  const recipe = await loadRecipe('stylometric', { set: { ...set, 'encoder.speakerPower': speakerPower } });
  const { name, normalisation } = recipe;
  const corpus = normalised(memoryCorpus(halves), normalisation);
  const encoder = await fitStylometricEncoder(
    stylometricEncoderSchema.parse(recipe.encoder),
    corpus,
    options,
  );
  const outline = { name, trimming: corpus.trimming, normalisation, encoder };
  const embedder = await openModel({ ...outline, scorer: plainScorer('cosine') });
  const vectors = await embedder.embed(halves, { signal: options.signal, trimmed: true });
  const examples = halves.map(({ speaker, domain }, index) => ({
    speaker: speaker!,
    domain,
    vector: vectors[index],
  }));
  const scorer = await fitTwoCovarianceScorer(
    examples,
    twoCovarianceSchema.parse({ ...recipe.scorer, ...settings }),
    options,
  );
  const { shape, values } = scorer.weights.between;
  scorer.weights.between = {
    shape,
    values: Float32Array.from(values, (variance) => Math.min(variance, mostBetween)),
  };
  return { ...outline, scorer };
}
