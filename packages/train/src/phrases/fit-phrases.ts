// Fits a model's phrases: their usage in train, and their weight on dev.
import { InputError, Random, type TaskOptions } from '@parlance/core';
import { normalise } from '@parlance/data';
import { type StoredModel, type StoredPart, type Transcript, readModel } from '@parlance/models';
import {
  type PhraseNetwork,
  type UsageTable,
  findRuns,
  loadPhrases,
  meanWeights,
  overlapOf,
  phraseScore,
  storeNetwork,
  storeUsage,
} from '@parlance/models/internal';
import { type Evidence, type Scores, compareEvidence } from '../calibration/evidence.js';
import type { FitContext } from '../data/context.js';
import { readBySpeaker, sampleSpeakers } from '../data/vocabulary.js';
import { type CountedText, countUsage, countedText } from './count-usage.js';
import type { PhraseSettings } from './settings.js';
import { NO_WEIGHING, weighPhrases } from './weigh.js';

const COUNTED_DOCUMENTS = 3000;
const CENTRING_DOCUMENTS = 600;

/** A part that only carries a network. */
export function networkPart(network: PhraseNetwork): StoredPart {
  return { kind: 'phrases', settings: {}, weights: storeNetwork(network), files: {} };
}

/**
 * A part that gives overlaps, and adds nothing until its settings are a weighing. A trained network's habits are
 * centred on `sample`, which are some of the counted texts. The formula was fitted for use without a centre.
 */
export async function unweighedPart(
  network: PhraseNetwork,
  usage: UsageTable,
  sample: readonly Transcript[],
  { signal }: TaskOptions,
): Promise<StoredPart> {
  const weights = { ...storeNetwork(network), ...storeUsage(usage) };
  const plain = { kind: 'phrases', settings: NO_WEIGHING, weights, files: {} };
  if (network.outer.length === 0) return plain;
  const centredOn = (values: Float32Array): StoredPart => ({
    ...plain,
    weights: { ...weights, means: { shape: [values.length], values } },
  });
  const phrases = loadPhrases(centredOn(new Float32Array(usage.ids.length)));
  const habits = (await phrases.embed(sample, { signal })).map(
    (vector) => phrases.scorer.prepare(vector).habit,
  );
  return centredOn(meanWeights(usage.ids, habits));
}

/** The model that `settings.network` names. It is read first, so that a wrong name shows before any training. */
export async function readNetworkSource(
  { network }: PhraseSettings,
  context: FitContext,
): Promise<StoredModel | undefined> {
  const source = network === undefined ? undefined : await readModel(network, context);
  if (!source || source.phrases) return source;
  throw new InputError(`phrases.network: ${network} has no phrase network. Name general, or set it to null.`);
}

/** The phrases for `model`, whose dev `scores` are given, and what they add to those. */
export async function fitPhrases(
  { model, scores }: { model: StoredModel; scores: Scores },
  network: PhraseNetwork,
  { minSpeakers }: PhraseSettings,
  context: FitContext & { evidence: Evidence },
): Promise<{ phrases: StoredPart; added: Scores }> {
  const { corpus, evidence, isKept, signal } = context;
  const rows = sampleSpeakers(corpus, corpus.rowsIn('train'), COUNTED_DOCUMENTS);
  const texts: CountedText[] = [];
  for await (const document of readBySpeaker(corpus, rows, 'counting phrases', context))
    texts.push(countedText(document, findRuns(normalise(document.utterances, model.normalisation)), isKept));
  const asRead = ({ utterances }: Transcript): Transcript => ({
    utterances: normalise(utterances, model.normalisation),
  });
  const sample = await corpus.read(new Random(0, 'centre').shuffled(rows).slice(0, CENTRING_DOCUMENTS));
  const part = await unweighedPart(network, countUsage(texts, minSpeakers), sample.map(asRead), context);

  const unweighed = loadPhrases(part);
  const overlaps = await compareEvidence(evidence, context, {
    async prepare(given) {
      const vectors = await unweighed.embed(given.map(asRead), { signal });
      return vectors.map((vector) => unweighed.scorer.prepare(vector));
    },
    compare: overlapOf,
  });
  const pairs = evidence.distinct.map(({ index, kind }) => ({
    kind,
    score: scores.trials[index],
    overlap: overlaps.trials[index],
  }));
  const speakers = new Set(evidence.distinct.flatMap(({ same, speakers: [one] }) => (same ? [one] : [])));
  const weighing = weighPhrases(pairs, speakers.size);
  const [trials, probes] = [overlaps.trials, overlaps.probes].map((own) =>
    own.map((overlap) => phraseScore(weighing, overlap)),
  );
  return { phrases: { ...part, settings: weighing }, added: { trials, probes } };
}
