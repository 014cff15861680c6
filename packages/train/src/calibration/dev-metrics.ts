// The figures by which a model is judged on dev.
import { groupBy, mean } from '@parlance/core';
import type { Trial } from '@parlance/data';
import { auc, cllr, eer } from '@parlance/eval';

/** `dev/auc` is the mean over levels, and selects among models. */
export function devMetrics(
  trials: readonly Trial[],
  scores: readonly number[],
  llrs?: readonly number[],
): Record<string, number> {
  const metrics: Record<string, number> = {};
  const areas: number[] = [];
  for (const [level, indices] of groupBy(trials.keys(), (index) => trials[index].level ?? 'all')) {
    const same = indices.map((index) => trials[index].same === true);
    if (new Set(same).size < 2) continue;
    const own = (values: readonly number[]): number[] => indices.map((index) => values[index]);
    areas.push((metrics[`dev/${level}/auc`] = auc(own(scores), same)));
    metrics[`dev/${level}/eer`] = eer(own(scores), same);
    if (llrs) metrics[`dev/${level}/cllr`] = cllr(own(llrs), same);
  }
  const overall =
    areas.length > 0
      ? mean(areas)
      : auc(
          scores,
          trials.map(({ same }) => same === true),
        );
  return { 'dev/auc': overall, ...metrics };
}
