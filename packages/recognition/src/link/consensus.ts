// One grouping that sums up the samples, and how sure each voice's place in it is.
import { groupBy, mean, range } from '@parlance/core';
import type { Constraints } from './constraints.js';

export interface Consensus {
  /** Every voice is in one, perhaps alone. */
  groups: number[][];
  /** For a voice in a group, that it is that person. For a voice alone, that it has no match. */
  probabilities: number[];
}

/** A voice joins a group if it was, on average, with each member in this share of the samples. */
const TOGETHER = 0.25;
const MAX_ROUNDS = 20;

export function consensus(
  samples: readonly Int32Array[],
  constraints: Constraints,
  minProbability: number,
): Consensus {
  const { names } = constraints;
  const voices = range(names.length);
  const labels = gather(samples, constraints);
  const probabilities = voices.map(() => 1);
  const groups: number[][] = [];
  for (let members of groupBy(voices, (voice) => labels[voice]).values()) {
    const anchor = members.find((voice) => names[voice] !== undefined);
    // The least sure go first, and then the others are judged again without them.
    while (members.length > 1) {
      const shares = membership(samples, members, anchor);
      members.forEach((voice, index) => (probabilities[voice] = shares[index]));
      const least = shares.reduce((one, other) => Math.min(one, other));
      if (least >= minProbability) break;
      const leaving = members.find((_, index) => shares[index] === least)!;
      groups.push([leaving]);
      members = members.filter((voice) => voice !== leaving);
    }
    groups.push(members);
  }

  const sizes = samples.map((sample) => countLabels(sample, voices));
  for (const [voice, ...others] of groups) {
    if (others.length > 0 || names[voice] !== undefined) continue;
    probabilities[voice] = mean(
      samples.map((sample, index) => Number(sizes[index].get(sample[voice]) === 1)),
    );
  }
  return { groups, probabilities };
}

/** For each member, the share of samples in which it is with the named voice, or with at least half of the others. */
function membership(
  samples: readonly Int32Array[],
  members: readonly number[],
  anchor: number | undefined,
): number[] {
  const hits = members.map(() => 0);
  for (const sample of samples) {
    const counts = countLabels(sample, members);
    members.forEach((voice, index) => {
      const isWith =
        anchor === undefined
          ? 2 * (counts.get(sample[voice])! - 1) >= members.length - 1
          : sample[voice] === sample[anchor];
      if (isWith) hits[index]++;
    });
  }
  return hits.map((count) => count / samples.length);
}

function countLabels(sample: Int32Array, voices: readonly number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const voice of voices) counts.set(sample[voice], (counts.get(sample[voice]) ?? 0) + 1);
  return counts;
}

/** Starts from a sample, and moves one voice at a time to lower the expected loss over pairs (Binder 1978). */
function gather(samples: readonly Int32Array[], { names, apart }: Constraints): Int32Array {
  const voices = range(names.length);
  const companions = samples.map((sample) => groupBy(voices, (voice) => sample[voice]));
  const labels = samples.at(-1)!.slice();
  const sizes = countLabels(labels, voices);
  let unused = voices.length;
  for (let round = 0, moves = 1; moves > 0 && round < MAX_ROUNDS; round++) {
    moves = 0;
    for (const voice of voices.filter((voice) => names[voice] === undefined)) {
      const meetings = new Map<number, number>();
      samples.forEach((sample, index) => {
        const company = companions[index].get(sample[voice])!;
        // In a very large group, a part of the members stands for all.
        const stride = Math.ceil(company.length / 64);
        for (let place = index % stride; place < company.length; place += stride) {
          const other = company[place];
          if (other !== voice) meetings.set(labels[other], (meetings.get(labels[other]) ?? 0) + stride);
        }
      });
      for (const mate of apart[voice]) if (mate !== voice) meetings.delete(labels[mate]);

      const former = labels[voice];
      sizes.set(former, sizes.get(former)! - 1);
      let [best, bestGain] = [sizes.get(former) === 0 ? former : unused++, 0];
      for (const [label, count] of meetings) {
        const gain = count / samples.length - TOGETHER * sizes.get(label)!;
        if (gain > bestGain) [best, bestGain] = [label, gain];
      }
      labels[voice] = best;
      sizes.set(best, (sizes.get(best) ?? 0) + 1);
      if (best !== former) moves++;
    }
  }
  return labels;
}
