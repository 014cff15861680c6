// Does the score fall when the topic is shared? Only different-speaker pairs from different conversations are used,
// so that nothing but topic separates the two groups.
import { groupBy, mean } from '@parlance/core';
import { auc } from '@parlance/eval';
import { type AuditTrial, valuesOf } from './slices.js';
import type { TopicOverlap } from './topic-overlap.js';

export interface TopicPreference {
  /** The topic labels or, failing those, whether more content words are shared than on average. */
  by: 'label' | 'overlap';
  sameTopic: number;
  differentTopic: number;
  /** The chance that a same-topic pair outscores a different-topic one: 0.5 if the model ignores topic. */
  value: number;
  /** The standard error of `value` if the model ignored topic and the pairs were independent. */
  standardError: number;
}

const MIN_PAIRS = 20;

export function topicPreference(
  trials: readonly AuditTrial[],
  overlap: TopicOverlap,
): TopicPreference | undefined {
  const apart = trials.filter(
    ({ same, sides: [left, right] }) =>
      !same && (left.conversation === undefined || left.conversation !== right.conversation),
  );
  const pairs = [...groupBy(apart, ({ left, right }) => JSON.stringify([left, right].sort())).values()].map(
    ([first]) => first,
  );
  if (valuesOf(pairs, 'topic').length > 1) {
    const labelled = pairs.filter(({ sides }) => sides.every(({ topic }) => topic !== undefined));
    const byLabel = preference(
      'label',
      labelled,
      labelled.map(({ sides }) => sides[0].topic === sides[1].topic),
    );
    if (byLabel) return byLabel;
  }
  const overlaps = pairs.map(({ left, right }) => overlap(left, right));
  const usual = mean(overlaps);
  return preference(
    'overlap',
    pairs,
    overlaps.map((value) => value > usual),
  );
}

function preference(
  by: TopicPreference['by'],
  pairs: readonly AuditTrial[],
  sharesTopic: boolean[],
): TopicPreference | undefined {
  const sameTopic = sharesTopic.filter(Boolean).length;
  const differentTopic = pairs.length - sameTopic;
  if (Math.min(sameTopic, differentTopic) < MIN_PAIRS) return undefined;
  const value = auc(
    pairs.map(({ score }) => score),
    sharesTopic,
  );
  const standardError = Math.sqrt((pairs.length + 1) / (12 * sameTopic * differentTopic));
  return { by, sameTopic, differentTopic, value, standardError };
}
