// Makes an epoch from a way of drawing batches within one domain. No batch mixes domains, or telling corpora apart
// would pass for telling speakers apart.
import { Random, groupBy, range, sum } from '@parlance/core';
import { fairShare, thinned } from '../corpus/fair-share.js';
import type { Batch } from './sampler.js';

/** More passes over a small domain would only have it memorised. */
const MAX_PASSES = 4;

export interface DomainDrawer {
  rows: readonly number[];
  /** One pass over some of `rows`, in at least one batch. */
  draw(rows: readonly number[], random: Random): Batch[];
}

export interface EpochSettings {
  seed: number;
  /** Names the stream of random numbers. */
  purpose: string;
  index: number;
  /** By row. If given, a speaker with more than a fair share of a domain gives each pass a fresh part of theirs. */
  speakerOf?: Int32Array;
}

/** As many batches as one pass over everything has, shared between the domains as equally as they allow. */
export function drawEpoch(domains: readonly DomainDrawer[], settings: EpochSettings): Batch[] {
  const { seed, purpose, index, speakerOf } = settings;
  const pass = (domain: number, round: number): Batch[] => {
    const stream = domains.length === 1 ? [index] : [index, domain, round];
    let { rows } = domains[domain];
    if (speakerOf) {
      const speakers = [...groupBy(rows, (row) => speakerOf[row]).values()];
      const most = fairShare(speakers.map(({ length }) => length));
      rows = thinned(rows, speakers, most, new Random(seed, 'fair share', ...stream));
    }
    return domains[domain].draw(rows, new Random(seed, purpose, ...stream));
  };
  const drawn = domains.map((_, domain) => pass(domain, 0));
  if (domains.length === 1) return drawn[0];

  const chosen = quotasOf(drawn.map(({ length }) => length)).flatMap((quota, domain) => {
    let batches = drawn[domain];
    for (let round = 1; batches.length < quota; round++) batches = batches.concat(pass(domain, round));
    return batches.slice(0, quota);
  });
  return new Random(seed, 'domain order', index).shuffled(chosen);
}

function quotasOf(sizes: readonly number[]): number[] {
  const quotas = sizes.map(() => 0);
  let left = sum(sizes);
  range(sizes.length)
    .sort((one, other) => sizes[one] - sizes[other])
    .forEach((domain, turn) => {
      quotas[domain] = Math.min(MAX_PASSES * sizes[domain], Math.floor(left / (sizes.length - turn)));
      left -= quotas[domain];
    });
  return quotas;
}

/** Batches of exactly `size` samples. The last is filled up from the start. */
export function filledBatches(samples: Batch, size: number): Batch[] {
  return range(Math.ceil(samples.length / size)).map((batch) =>
    range(size).map((place) => samples[(batch * size + place) % samples.length]),
  );
}
