// Fits a stylometric encoder: the terms of each view, and the centre and weight of each feature.
import { InputError, type TaskOptions, sum } from '@parlance/core';
import type { Corpus, DocumentLabels } from '@parlance/data';
import type { StoredPart } from '@parlance/models';
import {
  type StyleCounts,
  TERMS_FILE,
  expectedRoot,
  styleCounter,
  styleFeatures,
} from '@parlance/models/internal';
import { z } from 'zod';
import { featureStatistics, featureWeights, precisionsOf } from './feature-weights.js';
import { minSpeakersSchema, readBySpeaker, sampleSpeakers } from '../data/vocabulary.js';
import type { TermFilter } from '../data/proper-names.js';
import { chooseTerms } from './choose-terms.js';

/** The share of a feature's noise that is taken to follow a text's brevity, when features are weighed. */
const LENGTH_SHARE = 0.5;
/** Rare terms are given this share of a common term's sampling noise, so that one use does not stand out. */
const NOISE_FLOOR = 0.4;
const RATE_STEPS = 6;

const terms = (count: number, what: string): z.ZodDefault<z.ZodInt> =>
  z.int().min(0).max(20_000).default(count).describe(`${what}. 0 leaves the view out.`);
const moreTerms = (what: string): z.ZodOptional<z.ZodInt> =>
  z.int().min(0).max(20_000).optional().describe(`${what}, where the layout is ignored. None by default.`);

export const stylometricEncoderSchema = z.strictObject({
  kind: z.literal('stylometric'),
  layout: z
    .enum(['counted', 'ignored'])
    .optional()
    .describe(
      'Line breaks and punctuation count as habits by default. `ignored` gives every layout the same vector.',
    ),
  views: z
    .strictObject({
      words: terms(400, 'Words, fillers and marks'),
      turnWords: terms(200, 'Words in utterances of four tokens or more, where the layout is counted'),
      pairs: terms(700, 'Pairs of words'),
      frames: terms(600, 'Runs of two and three, with all but the function words masked'),
      lengths: terms(20, 'Bins of utterance length, where the layout is counted'),
      disfluencies: terms(10, 'Cut-off words and repeats'),
      recurrences: terms(24, 'How soon a word, pair or triple comes back'),
      characters: terms(800, 'Character 4-grams'),
      functionPairs: moreTerms('Each function word with the next one'),
      wordLengths: moreTerms('Lengths of words'),
    })
    .prefault({}),
  always: z
    .partialRecord(z.enum(['words', 'pairs', 'disfluencies']), z.array(z.string().min(1).max(100)).max(1000))
    .optional()
    .describe('Terms of these views that are counted even if the training texts lack them.'),
  features: z
    .enum(['weighted', 'rates'])
    .optional()
    .describe('`rates` neither centres nor weighs the features. It goes with the rates scorer.'),
  functionWords: z.int().min(0).max(20_000).default(150).describe('The frequent words that frames show.'),
  minSpeakers: minSpeakersSchema.default(3),
  speakerPower: z
    .number()
    .min(0)
    .max(4)
    .default(1.3)
    .describe('How strongly features that follow the speaker are preferred.'),
  conversationDiscount: z
    .number()
    .min(0)
    .max(20)
    .default(2)
    .describe('How strongly features that the sides of a conversation share are discounted.'),
  maxDocuments: z.int().min(2).default(10_000).describe('A larger train split is sampled, by speaker.'),
});
type Settings = z.output<typeof stylometricEncoderSchema>;

export async function fitStylometricEncoder(
  settings: Settings,
  corpus: Corpus,
  options: TaskOptions & { isKept?: TermFilter },
): Promise<StoredPart> {
  const vocabulary = await chooseTerms(settings, corpus, corpus.rowsIn('train'), options);
  const { keys, viewOf, count } = styleCounter(vocabulary);
  if (keys.length === 0) {
    throw new InputError(
      `No term of ${corpus.name} is used by enough training speakers. Train on more text, or lower encoder.minSpeakers.`,
    );
  }
  const shape = [keys.length];
  const partWith = (rates: Float32Array, scale: Float32Array): StoredPart => ({
    kind: 'stylometric',
    settings: {},
    weights: { rates: { shape, values: rates }, scale: { shape, values: scale } },
    files: { [TERMS_FILE]: JSON.stringify(vocabulary) },
  });
  if (settings.features === 'rates')
    return partWith(new Float32Array(keys.length), new Float32Array(keys.length).fill(1));

  const counted: StyleCounts[] = [];
  const labels: DocumentLabels[] = [];
  const rows = sampleSpeakers(corpus, corpus.rowsIn('train'), settings.maxDocuments);
  for await (const { utterances, ...document } of readBySpeaker(corpus, rows, 'counting habits', options)) {
    counted.push(count(utterances));
    labels.push(document);
  }
  const rates = averageRates(counted, viewOf);
  const brevities = counted.map(({ brevity }) => brevity);
  const precisions = precisionsOf(brevities, LENGTH_SHARE);
  // The square root of a share has a sampling variance of 1 / (4 × tokens).
  const noiseFloor = (NOISE_FLOOR * brevities.toSorted((a, b) => a - b)[brevities.length >> 1]) / 4;
  const documents = counted.map((counts, index) => ({
    labels: labels[index],
    precision: precisions[index],
    features: () => styleFeatures(counts, viewOf, rates),
  }));
  const scale = featureWeights(featureStatistics(documents, keys.length), viewOf, {
    ...settings,
    noiseFloor,
  });
  return partWith(rates, scale);
}

/** The rate of each term at which Poisson counts would have the same mean square root as these texts. */
export function averageRates(counted: readonly StyleCounts[], viewOf: readonly number[]): Float32Array {
  const roots = new Float64Array(viewOf.length);
  for (const { columns, counts } of counted) {
    columns.forEach((column, entry) => (roots[column] += Math.sqrt(counts[entry])));
  }
  const totalsOf = [...new Set(viewOf)].map((view) =>
    Float64Array.from(counted, ({ totals }) => totals[view]),
  );
  return Float32Array.from(roots, (observed, column) => {
    const totals = totalsOf[viewOf[column]];
    let rate = observed && observed / sum(totals);
    for (let step = 0; step < RATE_STEPS && rate > 0; step++) {
      let expected = 0;
      for (const total of totals) expected += expectedRoot(rate * total);
      // The expectation grows as a power of the rate between ½ and 1, so each step cuts the error to a third.
      rate *= (observed / expected) ** (4 / 3);
    }
    return rate;
  });
}
