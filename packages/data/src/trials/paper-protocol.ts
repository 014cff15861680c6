// The trial selection of Aggazzotti, Andrews and Smith (2024): greedy, in the order of the sides, under caps per topic.
// It matches no genders, balances no classes and lets base and hard negatives share a call, all as the paper's does.
import { Random, groupBy } from '@parlance/core';
import type { DocumentLabels, Split } from '../document.js';
import type { Level, Trial } from '../trial.js';

type Side = DocumentLabels;
type Pair = [Side, Side];

/** `reach`: a hard negative's sides are fewer than this many places apart. */
const CAPS = {
  train: { positive: 120, negative: 160, reach: 8, harder: 2000 },
  dev: { positive: 60, negative: 80, reach: 12, harder: Infinity },
  test: { positive: 60, negative: 80, reach: 10, harder: Infinity },
} as const satisfies Record<Split, object>;

/** `sides` are one split's. A speaker's sides are taken together, where the speaker first appears. */
export function paperTrials(sides: readonly Side[], split: Split, seed: number): Trial[] {
  const caps = CAPS[split];
  const speakers = [...groupBy(sides, ({ speaker }) => speaker).values()];
  const ordered = speakers.flat();
  const ownPairs = function* (): Generator<Pair> {
    for (const own of speakers) yield* within(own, Infinity);
  };
  const isNegative = ([one, other]: Pair): boolean => one.speaker !== other.speaker;
  const isOneTopic = ([one, other]: Pair): boolean => one.topic === other.topic;

  const hardPositives = select(ownPairs(), (pair) => !isOneTopic(pair), caps.positive);
  const calls = [...groupBy(ordered, ({ conversation }) => conversation).values()];
  const partners = calls.flatMap((call) => select(within(call, Infinity), isNegative));
  const pairs: Record<Level, Pair[]> = {
    base: [
      ...select(ownPairs(), () => true, caps.positive),
      ...select(within(ordered, 2), isNegative, caps.negative),
    ],
    hard: [
      ...hardPositives,
      ...select(within(ordered, caps.reach), (pair) => isNegative(pair) && isOneTopic(pair)),
    ],
    harder: [
      ...hardPositives,
      ...(partners.length > caps.harder
        ? new Random(seed, 'harder negatives').shuffled(partners).slice(0, caps.harder)
        : partners),
    ],
  };
  return Object.entries(pairs).flatMap(([level, own]) =>
    own.map((pair) => ({
      level: level as Level,
      left: pair[0].id,
      right: pair[1].id,
      same: !isNegative(pair),
    })),
  );
}

function* within(sides: readonly Side[], reach: number): Generator<Pair> {
  for (let first = 0; first < sides.length; first++) {
    for (let second = first + 1; second < Math.min(first + reach, sides.length); second++)
      yield [sides[first], sides[second]];
  }
}

function select(candidates: Iterable<Pair>, qualifies: (pair: Pair) => boolean, topicCap = Infinity): Pair[] {
  const counts = new Map<string | undefined, number>();
  const selected: Pair[] = [];
  for (const pair of candidates) {
    if (!qualifies(pair) || pair.some(({ topic }) => (counts.get(topic) ?? 0) >= topicCap)) continue;
    for (const { topic } of pair) counts.set(topic, (counts.get(topic) ?? 0) + 1);
    selected.push(pair);
  }
  return selected;
}
