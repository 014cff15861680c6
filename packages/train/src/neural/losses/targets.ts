// The labels of a batch as arrays: who shares a speaker, and how much each pair counts.
import { groupBy } from '@parlance/core';
import type { DocumentLabels } from '@parlance/data';
import type { Arrays } from '@parlance/engine';
import { zeros } from '@parlance/models/plugin';

export interface PairSettings {
  /** `drawn`: only samples 2k and 2k + 1 are a pair. `all`: every two samples are. */
  pairs: 'drawn' | 'all';
  balanceTopics: boolean;
}

interface Pair {
  cell: number;
  same: boolean;
  sameTopic: boolean;
}

/**
 * Each label gets half the weight. With `balanceTopics` that holds among same-topic pairs and among the others
 * separately, so the topic says nothing of the label, and a class that has only one label gets no weight.
 */
function balancedWeights(pairs: Pair[], balanceTopics: boolean): Map<Pair, number> {
  const weights = new Map<Pair, number>();
  for (const members of groupBy(pairs, (pair) => balanceTopics && pair.sameTopic).values()) {
    const positives = members.filter(({ same }) => same).length;
    if (positives === 0 || positives === members.length) continue;
    for (const pair of members) weights.set(pair, pair.same ? 1 : positives / (members.length - positives));
  }
  return weights.size === 0 && balanceTopics ? balancedWeights(pairs, false) : weights;
}

export function batchTargets(
  labels: readonly DocumentLabels[],
  topicIndices: ReadonlyMap<string | undefined, number>,
  settings: PairSettings,
  sharePairMasks: boolean,
): Arrays {
  const count = labels.length;
  const same = zeros([count, count]);
  const pairs: Pair[] = [];
  labels.forEach((left, row) => {
    for (let column = row + 1; column < count; column++) {
      const right = labels[column];
      // A document without a speaker is a person of its own.
      const isSame = left.speaker === undefined ? left.id === right.id : left.speaker === right.speaker;
      same.values[row * count + column] = same.values[column * count + row] = Number(isSame);
      if (settings.pairs === 'all' || column === (row ^ 1)) {
        pairs.push({ cell: row * count + column, same: isSame, sameTopic: left.topic === right.topic });
      }
    }
  });

  // Drawn pairs count equally: balancing them is the sampler's job.
  const weights =
    settings.pairs === 'all'
      ? balancedWeights(pairs, settings.balanceTopics)
      : new Map(pairs.map((pair) => [pair, 1]));
  const total = [...weights.values()].reduce((a, b) => a + b, 0);
  const pairWeights = zeros([count, count]);
  for (const [{ cell }, weight] of weights) pairWeights.values[cell] = weight / total;
  return {
    same,
    pairWeights,
    topics: { shape: [count], values: Int32Array.from(labels, ({ topic }) => topicIndices.get(topic) ?? -1) },
    maskRows: {
      shape: [count],
      values: Int32Array.from(labels, (_, row) => (sharePairMasks ? row - (row % 2) : row)),
    },
  };
}
