// Batches of N different speakers with two documents each, for losses that use every pair in a batch.
import { InputError, type Random, groupBy, sum } from '@parlance/core';
import { z } from 'zod';
import type { Corpus } from '../corpus/corpus.js';
import { knownEqual, labelCodes } from '../corpus/label-codes.js';
import { type DomainDrawer, drawEpoch, filledBatches } from './domain-batches.js';
import {
  type Batch,
  SAMPLER_VERSION,
  type Sample,
  type Sampler,
  drawableRows,
  halves,
  speakerCodes,
  unlabelledSchema,
} from './sampler.js';

/** Checks the settings of `speakerSampler` and fills in defaults: `speakerSamplerSchema.parse({ kind: 'speakers' })`. */
export const speakerSamplerSchema = z.strictObject({
  kind: z.literal('speakers'),
  speakers: z.int().min(2).default(32).describe('Speakers in a batch, each with two documents'),
  allowFewer: z.boolean().default(false).describe('With fewer training speakers, put them all in each batch'),
  partners: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe("The share of speakers who enter a batch together with their conversation partner's side"),
  unlabelled: unlabelledSchema,
});

/** The settings of `speakerSampler`, with their defaults filled in. */
export type SpeakerSamplerSettings = z.output<typeof speakerSamplerSchema>;

interface Population {
  rowsOf: Map<number, number[]>;
  /** The rows of each conversation that has several. */
  conversations: number[][];
  speakerOf: Int32Array;
  conversationOf: Int32Array;
}

/** One speaker's two samples, or those of two partners, who enter a batch together. */
type Party = Sample[][];

/** Batches of speakers from `rows`, with two samples of each. A batch is from one domain. */
export function speakerSampler(
  corpus: Corpus,
  rows: readonly number[],
  settings: SpeakerSamplerSettings,
  seed: number,
): Sampler {
  const labels = {
    speakerOf: speakerCodes(corpus),
    conversationOf: labelCodes(corpus.entries, 'conversation'),
  };
  const { speakerOf } = labels;
  const drawable = drawableRows(corpus, rows, settings.unlabelled);
  const sizes = drawable.map((own) => new Set(own.map((row) => speakerOf[row])).size);
  const available = sizes.reduce((most, size) => Math.max(most, size), 0);
  const speakers = settings.allowFewer
    ? Math.max(Math.min(settings.speakers, available), 2)
    : settings.speakers;
  if (available < speakers) {
    throw new InputError(
      `A batch of ${speakers} speakers is impossible: the training data has ${available}` +
        `${sizes.length > 1 ? ' in its largest domain' : ''}. ` +
        (available < 2
          ? 'At least two are needed.'
          : `Set sampler.speakers to ${available} or less, or add speakers.`),
    );
  }
  const draw: DomainDrawer['draw'] = (own, random) => {
    const conversations = [...groupBy(own, (row) => corpus.entries[row].conversation).values()];
    const population = {
      ...labels,
      rowsOf: groupBy(own, (row) => speakerOf[row]),
      conversations: conversations.filter(({ length }) => length > 1),
    };
    const parties = drawParties(population, settings.partners, random);
    // The speakers of a domain that is smaller than a batch are in it more than once.
    const seated = pack(parties, population, Math.min(speakers, population.rowsOf.size), random);
    return filledBatches(seated.flat(), 2 * speakers);
  };
  const domains = drawable.filter((_, domain) => sizes[domain] > 1).map((own) => ({ rows: own, draw }));
  return {
    version: SAMPLER_VERSION,
    epoch(index, version = SAMPLER_VERSION) {
      const batches = drawEpoch(domains, {
        seed,
        purpose: 'speakers',
        index,
        ...(version > 1 && { speakerOf }),
      });
      const samples = batches.flat();
      return {
        batches,
        counts: {
          documents: new Set(samples.map(({ row }) => row)).size,
          halved_documents: samples.filter(({ half }) => half === 'first').length,
          partnered_speakers: sum(batches.map((batch) => countPartnered(batch, labels))),
        },
      };
    },
  };
}

/** Puts every document in one pair. A speaker's odd document is paired with one that is already used. */
function drawParties(population: Population, partners: number, random: Random): Party[] {
  const { rowsOf, speakerOf } = population;
  const turns = new Map([...rowsOf].map(([speaker, own]) => [speaker, Math.ceil(own.length / 2)]));
  const wanted = Math.round((partners * sum(turns.values())) / 2);

  const couples: number[][] = [];
  for (const sides of random.shuffled(population.conversations)) {
    let waiting: number | undefined;
    for (const side of random.shuffled(sides)) {
      if (couples.length === wanted || turns.get(speakerOf[side]) === 0) continue;
      if (waiting === undefined || speakerOf[waiting] === speakerOf[side]) {
        waiting = side;
        continue;
      }
      couples.push([waiting, side]);
      for (const row of [waiting, side]) turns.set(speakerOf[row], turns.get(speakerOf[row])! - 1);
      waiting = undefined;
    }
  }

  const coupled = new Set(couples.flat());
  const decks = new Map(
    [...rowsOf].map(([speaker, own]) => [speaker, random.shuffled(own.filter((row) => !coupled.has(row)))]),
  );
  const parties = couples.map((couple) =>
    couple.map((row) => completePair(row, decks.get(speakerOf[row])!, population, random)),
  );
  for (const deck of decks.values()) {
    while (deck.length > 0) parties.push([completePair(deck.pop()!, deck, population, random)]);
  }
  return random.shuffled(parties);
}

/** Pairs `row` with a document from another conversation if there is one, taken from `deck` if it can be. */
function completePair(row: number, deck: number[], population: Population, random: Random): Sample[] {
  const own = population.rowsOf.get(population.speakerOf[row])!;
  if (own.length === 1) return halves(row, row);
  const isElsewhere = (other: number): boolean =>
    other !== row && !knownEqual(population.conversationOf, row, other);
  const place = deck.findLastIndex(isElsewhere);
  if (place >= 0) return [{ row }, { row: deck.splice(place, 1)[0] }];
  const elsewhere = own.filter(isElsewhere);
  if (elsewhere.length > 0) return [{ row }, { row: random.pick(elsewhere) }];
  return [{ row }, { row: deck.pop() ?? random.pick(own.filter((other) => other !== row)) }];
}

/** A party whose speaker is already in the batch waits for the next. Seats left at the end go to random speakers. */
function pack(parties: Party[], population: Population, size: number, random: Random): Batch[] {
  const speakerIn = ([{ row }]: Sample[]): number => population.speakerOf[row];
  const count = Math.ceil(sum(parties.map(({ length }) => length)) / size);
  const everyone = random.shuffled(population.rowsOf.keys());
  const batches: Batch[] = [];
  let waiting: Party[] = [];
  while (batches.length < count) {
    const seats = new Map<number, Sample[]>();
    const seat = (party: Party): boolean => {
      if (seats.size + party.length > size || party.some((pair) => seats.has(speakerIn(pair)))) return false;
      for (const pair of party) seats.set(speakerIn(pair), pair);
      return true;
    };
    // A speaker with more pairs than there are batches cannot use them all, so the queue is kept short.
    waiting = waiting.filter((party) => !seat(party)).slice(0, size * size);
    while (seats.size < size && parties.length > 0) {
      const party = parties.pop()!;
      if (!seat(party)) waiting.push(party);
    }
    for (let place = random.below(everyone.length); seats.size < size; place++) {
      const own = population.rowsOf.get(everyone[place % everyone.length])!;
      seat([completePair(random.pick(own), [], population, random)]);
    }
    batches.push([...seats.values()].flat());
  }
  return random.shuffled(batches);
}

function countPartnered(
  batch: Batch,
  { speakerOf, conversationOf }: Pick<Population, 'speakerOf' | 'conversationOf'>,
): number {
  const isPartnered = ({ row }: Sample): boolean =>
    batch.some(
      (other) => knownEqual(conversationOf, row, other.row) && speakerOf[row] !== speakerOf[other.row],
    );
  return new Set(batch.filter(isPartnered).map(({ row }) => speakerOf[row])).size;
}
