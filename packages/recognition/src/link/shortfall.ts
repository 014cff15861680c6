// A model that was adapted without labels took each of its documents for a speaker of its own. So on those very
// documents all its ratios are too low, and they are the ones that most users link.
import { mean } from '@parlance/core';
import type { Model } from '@parlance/models';
import type { Voice } from '../evidence/voice.js';

/** Ratios on other documents fall short by up to this many nats too, and link well as they are. */
const SLACK = 0.5;
const MIN_PAIRS = 20;

/**
 * How many nats too low the model's ratios are. A true ratio averages 1 over strangers, so if its logarithm is normal,
 * their mean is minus half their variance. A calibration on labelled pairs is left as it is.
 */
export function shortfallOn(model: Model, randomPairs: readonly (readonly [Voice, Voice])[]): number {
  if (!model.stored.calibration?.assumed || randomPairs.length < MIN_PAIRS) return 0;
  const ratios = randomPairs.map(([left, right]) => {
    const score = model.scorer.compare(left.prepared, right.prepared);
    return model.calibrated(score, undefined, [left.condition, right.condition]).llr!;
  });
  const usual = mean(ratios);
  return Math.max(-usual - mean(ratios.map((llr) => (llr - usual) ** 2)) / 2 - SLACK, 0);
}
