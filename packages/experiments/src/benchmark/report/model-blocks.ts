// Where each model came from, and the curves of those that were trained in epochs.
import { groupBy } from '@parlance/core';
import { type TrainingPoint, trainingChart } from '@parlance/eval';
import { flattenSettings, readMetrics } from '@parlance/tracking';
import type { ModelEntry } from '../config-parts.js';
import type { Contender } from '../contender.js';
import type { Block } from './outline.js';

const CURVES = /(^|\/)(train\/loss|dev\/auc|[^/]*entropy.*)$/;
const MAX_POINTS = 200;

export interface ModelRow {
  label: string;
  source: string;
  fittedOn: string;
  contender: Contender;
}

/** `trainingSplit` describes what a recipe is fitted on by default. */
export function describeModel(
  entry: ModelEntry,
  trainingSplit: string,
): Pick<ModelRow, 'source' | 'fittedOn'> {
  if (entry.model) return { source: entry.model, fittedOn: 'used as given' };
  const changes = [...flattenSettings(entry.set)].map(([key, value]) => `, ${key}=${JSON.stringify(value)}`);
  return { source: `recipe ${entry.recipe}${changes.join('')}`, fittedOn: entry.fitOn ?? trainingSplit };
}

export async function modelBlocks(models: readonly ModelRow[]): Promise<Block[]> {
  const table = {
    caption: 'Models',
    columns: ['Model', 'Source', 'Fitted on', 'Scorer'].map((label) => ({ label })),
    rows: models.map(({ label, source, fittedOn, contender }) => [
      label,
      source,
      fittedOn,
      contender.stored.scorer.kind,
    ]),
  };
  const points: TrainingPoint[] = [];
  for (const { label, fittedOn, contender } of models) {
    const isRepeated = models.filter((model) => model.label === label).length > 1;
    if (contender.runFolder)
      points.push(...(await curvesOf(contender.runFolder, isRepeated ? `${label} (${fittedOn})` : label)));
  }
  const curves =
    points.length > 0
      ? [{ name: 'training', caption: 'Training curves', chart: trainingChart(points, 'Epoch') }]
      : [];
  return [{ name: 'models', table }, ...curves];
}

async function curvesOf(runFolder: string, series: string): Promise<TrainingPoint[]> {
  const points = (await readMetrics(runFolder)).flatMap(({ step, values }) =>
    Object.entries(values).flatMap(([metric, value]) =>
      CURVES.test(metric) ? { series, metric, step, value } : [],
    ),
  );
  return [...groupBy(points, ({ metric }) => metric).values()]
    .filter(({ length }) => length > 1)
    .flatMap((curve) => curve.filter((_, index) => index % Math.ceil(curve.length / MAX_POINTS) === 0));
}
