// The re-sampler of Boenninghoff et al. (2020): fresh pairs every epoch, each document in at most one, in four
// classes: same or different speaker, by same or different topic.
import { InputError, Random, chunks, groupBy, range, sum } from '@parlance/core';
import { z } from 'zod';
import type { Corpus } from '../corpus/corpus.js';
import { labelCodes } from '../corpus/label-codes.js';
import { type DomainDrawer, drawEpoch, filledBatches } from './domain-batches.js';
import {
  SAMPLER_VERSION,
  type Sample,
  type Sampler,
  drawableRows,
  halves,
  speakerCodes,
  unlabelledSchema,
} from './sampler.js';
import { TopicPool } from './topic-pool.js';

const probability = z.number().min(0).max(1).default(0.5);

/** Checks the settings of `pairSampler` and fills in defaults: `pairSamplerSchema.parse({ kind: 'pairs' })`. */
export const pairSamplerSchema = z.strictObject({
  kind: z.literal('pairs'),
  pairs: z.int().min(1).default(40).describe('Pairs in a batch'),
  sameSpeaker: probability.describe('δ₁: the chance of trying a same-speaker pair'),
  differentTopic: probability.describe('δ₂: the chance that a same-speaker pair has two topics'),
  sameTopic: probability.describe('δ₃: the chance that a different-speaker pair has one topic'),
  balance: z.boolean().default(true).describe('As many positives as negatives within each topic class'),
  halves: z.boolean().default(true).describe('Let the halves of a document be a same-topic positive'),
  unlabelled: unlabelledSchema,
});

/** The settings of `pairSampler`, with their defaults filled in. */
export type PairSamplerSettings = z.output<typeof pairSamplerSchema>;

type Pair = Sample[];

interface Population {
  rowsBySpeaker: number[][];
  speakerOf: Int32Array;
  topicOf: Int32Array;
}

interface TopicClass {
  sameTopic: boolean;
  positives: Pair[];
  negatives: Pair[];
}

/** Batches of same-speaker and different-speaker pairs from `rows`, each batch from one domain. */
export function pairSampler(
  corpus: Corpus,
  rows: readonly number[],
  settings: PairSamplerSettings,
  seed: number,
): Sampler {
  const drawable = drawableRows(corpus, rows, settings.unlabelled);
  const speakerOf = speakerCodes(corpus);
  const topicOf = labelCodes(corpus.entries, 'topic');
  const isPositive = ([left, right]: Pair): boolean => speakerOf[left.row] === speakerOf[right.row];
  const domains = drawable
    .map((own) => pairDrawer(own, { speakerOf, topicOf }, settings, seed))
    .filter(({ first }) => first.some(isPositive) && !first.every(isPositive));

  const speakers = new Set(drawable.flat().map((row) => speakerOf[row])).size;
  const size = `${drawable.flat().length} documents by ${speakers} speakers`;
  if (domains.length === 0) {
    throw new InputError(
      `The pairs sampler needs same-speaker and different-speaker pairs, and the training data (${size}) does not ` +
        `give both${settings.balance ? ' within a topic class' : ''}${drawable.length > 1 ? ' in any domain' : ''}. ` +
        'Add speakers with several documents, ' +
        'or leave the probabilities, sampler.halves and sampler.balance at their defaults.',
    );
  }
  const available = sum(domains.map(({ first }) => first.length));
  if (available < settings.pairs) {
    throw new InputError(
      `A batch of ${settings.pairs} pairs is impossible: the training data (${size}) gives about ${available} ` +
        `pairs an epoch. Set sampler.pairs to ${available} or less, or add documents.`,
    );
  }

  return {
    version: SAMPLER_VERSION,
    epoch(index, version = SAMPLER_VERSION) {
      const batches = drawEpoch(domains, {
        seed,
        purpose: 'pairs',
        index,
        ...(version > 1 && { speakerOf }),
      });
      const pairs = chunks(batches.flat(), 2);
      const count = (positive: boolean, sameTopic: boolean): number =>
        pairs.filter(
          (pair) =>
            isPositive(pair) === positive && (topicOf[pair[0].row] === topicOf[pair[1].row]) === sameTopic,
        ).length;
      return {
        batches,
        counts: {
          same_speaker_same_topic: count(true, true),
          same_speaker_different_topic: count(true, false),
          different_speaker_same_topic: count(false, true),
          different_speaker_different_topic: count(false, false),
        },
      };
    },
  };
}

/** `first` shows what the domain can give. */
function pairDrawer(
  rows: readonly number[],
  labels: Omit<Population, 'rowsBySpeaker'>,
  given: PairSamplerSettings,
  seed: number,
): DomainDrawer & { first: Pair[] } {
  const hasTopics = rows.some((row) => labels.topicOf[row] !== labels.topicOf[rows[0]]);
  const settings = hasTopics ? given : { ...given, differentTopic: 0, sameTopic: 1 };
  const pairsOf = (own: readonly number[], random: Random): Pair[] => {
    const rowsBySpeaker = [...groupBy(own, (row) => labels.speakerOf[row]).values()];
    return drawPairs({ ...labels, rowsBySpeaker }, settings, random);
  };
  const first = pairsOf(rows, new Random(seed, 'pairs', 0));
  return {
    rows,
    first,
    draw(own, random) {
      const drawn = pairsOf(own, random);
      // A small domain, or an unlucky epoch of a tiny corpus, may fall short of one batch.
      const pairs =
        drawn.length < settings.pairs
          ? [...drawn, ...first].slice(0, settings.pairs)
          : drawn.slice(0, drawn.length - (drawn.length % settings.pairs));
      return filledBatches(pairs.flat(), 2 * settings.pairs);
    },
  };
}

function drawPairs(population: Population, settings: PairSamplerSettings, random: Random): Pair[] {
  const { rowsBySpeaker, speakerOf, topicOf } = population;
  const classes = [true, false].map((sameTopic): TopicClass => ({ sameTopic, positives: [], negatives: [] }));
  const shared = new TopicPool(topicOf, random);
  const pairFrom = (pool: TopicPool, sameTopic: boolean): boolean => {
    const rows = pool.takePair(sameTopic);
    if (!rows) return false;
    const { positives, negatives } = classes[sameTopic ? 0 : 1];
    (speakerOf[rows[0]] === speakerOf[rows[1]] ? positives : negatives).push(rows.map((row) => ({ row })));
    return true;
  };

  // Every attempt uses up a document, so a class that the corpus cannot give never stalls the loop.
  for (const rows of rowsBySpeaker) {
    const own = new TopicPool(topicOf, random);
    for (const row of rows) own.add(row);
    while (!own.isEmpty) {
      const sameSpeaker = random.chance(settings.sameSpeaker);
      const sameTopic = !random.chance(settings.differentTopic);
      if (sameSpeaker && pairFrom(own, sameTopic)) continue;
      const row = own.takeOne();
      if (sameSpeaker && sameTopic && settings.halves) classes[0].positives.push(halves(row, row));
      else shared.add(row);
    }
  }
  const isCertain = settings.sameTopic === 0 || settings.sameTopic === 1;
  for (let found = true; found;) {
    const sameTopic = random.chance(settings.sameTopic);
    found = pairFrom(shared, sameTopic) || (!isCertain && pairFrom(shared, !sameTopic));
  }

  for (const topicClass of classes) {
    topicClass.positives = random.shuffled(topicClass.positives);
    if (settings.balance) {
      // Surplus positives are dissolved to make negatives, so that balancing wastes few documents.
      const { positives, negatives, sameTopic } = topicClass;
      while (positives.length > negatives.length + 1) {
        for (const row of new Set(positives.pop()!.map(({ row }) => row))) shared.add(row);
        const { length } = positives;
        pairFrom(shared, sameTopic);
        positives.length = length; // A pair that only forms again is dropped, or this would never end.
      }
    }
    topicClass.negatives = random.shuffled(topicClass.negatives);
    if (settings.balance) {
      const { positives, negatives } = topicClass;
      positives.length = negatives.length = Math.min(positives.length, negatives.length);
    }
  }
  return arrange(classes, settings.balance, random);
}

function arrange(classes: TopicClass[], balance: boolean, random: Random): Pair[] {
  const positives = classes.flatMap((topicClass) => topicClass.positives);
  const negatives = classes.flatMap((topicClass) => topicClass.negatives);
  // Negatives are halved as often as positives, same-topic ones first, or a short text would mean "same speaker".
  const halvedShare = positives.filter(([{ half }]) => half).length / Math.max(positives.length, 1);
  for (const index of range(Math.round(halvedShare * negatives.length))) {
    negatives[index] = halves(negatives[index][0].row, negatives[index][1].row);
  }
  // A positive travels with a negative of its class, which balances every batch as well as the epoch.
  const pairs = balance
    ? random.shuffled(positives.keys()).flatMap((index) => [positives[index], negatives[index]])
    : random.shuffled([...positives, ...negatives]);
  return pairs.map(([left, right]) => (random.chance(0.5) ? [left, right] : [right, left]));
}
