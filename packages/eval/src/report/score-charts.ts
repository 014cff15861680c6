// Charts of scored trials: ROC, DET, score distributions, Tippett and reliability plots.
import { sigmoid, sum } from '@parlance/core';
import type { ScoredTrial } from '@parlance/data';
import { columnOf, labelsOf } from '../columns.js';
import { measurableLevels } from '../levels.js';
import { reliabilityCurve } from '../metrics/calibration.js';
import { detCurve, rocCurve, tippettCurve } from '../metrics/curves.js';
import { probit } from '../distributions.js';
import { type Fragment, type Placement, axisEncoding, inPanels, seriesColour } from './charts.js';
import type { Chart } from './render-chart.js';

/** One model's trials. Each chart has a panel for every level, and a colour or a row for every series. */
export interface ScoreSeries {
  series?: string;
  trials: readonly ScoredTrial[];
}

const CURVE = { maxPoints: 150 };
const BINS = 30;
const SQUARE = { width: 250, height: 250 };
const CLASSES = ['same speaker', 'different speakers'] as const;
const DET_PERCENTAGES = [1, 2, 5, 10, 20, 40, 60, 80, 95];

/** The ROC curve of each level. */
export function rocChart(models: readonly ScoreSeries[]): Chart {
  const values = pointsOf(models, scoreOf, (scores, same) =>
    rocCurve(scores, same, CURVE).map((point) => ({
      x: point.falsePositiveRate,
      y: point.truePositiveRate,
    })),
  );
  const x = axisEncoding('x', { title: 'False positive rate', domain: [0, 1] });
  const y = axisEncoding('y', { title: 'True positive rate', domain: [0, 1] });
  return inPanels(values, [diagonal(0, 1, { x, y }), curves(values, { x, y })], SQUARE);
}

/** Misses against false alarms, on normal-deviate axes. */
export function detChart(models: readonly ScoreSeries[]): Chart {
  const ticks = DET_PERCENTAGES.map((percentage) => probit(percentage / 100));
  const [low, high] = [probit(0.005), probit(0.98)];
  // Cut here and not by an SVG clip path, whose id would differ from one rendering to the next.
  const values = pointsOf(models, scoreOf, (scores, same) =>
    detCurve(scores, same, CURVE).filter(({ x, y }) => Math.min(x, y) >= low && Math.max(x, y) <= high),
  );
  const axis = (field: string, title: string): Fragment => ({
    field,
    title,
    type: 'quantitative',
    scale: { domain: [low, high], nice: false },
    axis: { values: ticks, labelExpr: "format(100 * cumulativeNormal(datum.value), '.0f')" },
  });
  const position = { x: axis('x', 'False alarms (%)'), y: axis('y', 'Misses (%)') };
  return inPanels(values, [diagonal(low, high, position), curves(values, position)], SQUARE);
}

/** A histogram for each class, with a row for each series, since models' scores have different scales. */
export function distributionChart(models: readonly ScoreSeries[]): Chart {
  const values = pointsOf(models, scoreOf, (scores, same) => {
    const sorted = scores.toSorted();
    const low = sorted.find(Number.isFinite) ?? 0;
    const width = ((sorted.findLast(Number.isFinite) ?? 0) - low) / BINS || 1;
    const counts = CLASSES.map(() => new Array<number>(BINS).fill(0));
    scores.forEach((score, trial) => {
      counts[same[trial] ? 0 : 1][Math.max(0, Math.min(BINS - 1, Math.floor((score - low) / width)))]++;
    });
    return CLASSES.flatMap((kind, index) =>
      counts[index].map((count, bin) => ({
        kind,
        x: low + (bin + 0.5) * width,
        y: count / sum(counts[index]),
      })),
    );
  }).map((point) => ({ ...point, row: point.series, series: point.kind }));
  const encoding = {
    x: { ...axisEncoding('x', { title: 'Score' }), scale: { zero: false, nice: false } },
    y: {
      field: 'y',
      type: 'quantitative',
      title: 'Share of trials',
      stack: null,
      axis: { format: '%', tickCount: 3 },
    },
    color: seriesColour(values),
  };
  const mark = { type: 'area', interpolate: 'step', opacity: 0.5 };
  return inPanels(values, [{ mark, encoding }], {
    width: 250,
    height: 110,
    separateScales: true,
    separateX: true,
  });
}

/** The share of each class whose likelihood ratio is at least x. Trials without `llr` are left out. */
export function tippettChart(models: readonly ScoreSeries[]): Chart {
  const values = pointsOf(
    models,
    ({ llr }) => llr,
    (llrs, same) =>
      tippettCurve(llrs, same, CURVE).flatMap((point) => [
        { kind: CLASSES[0], x: point.log10Lr, y: point.same },
        { kind: CLASSES[1], x: point.log10Lr, y: point.different },
      ]),
  );
  const encoding = {
    x: axisEncoding('x', { title: 'log₁₀ likelihood ratio' }),
    y: axisEncoding('y', { title: 'Share of trials at or above', domain: [0, 1] }),
    strokeDash: { field: 'kind', type: 'nominal', title: null, scale: { domain: CLASSES } },
  };
  return inPanels(values, [guide({ x: 0 }, { x: encoding.x }), curves(values, encoding)], SQUARE);
}

/** Predicted against observed probability at even odds: from `llr`, or failing that from `probability`. */
export function reliabilityChart(models: readonly ScoreSeries[]): Chart {
  const probabilityOf = ({ llr, probability }: ScoredTrial): number | undefined =>
    llr === undefined ? probability : sigmoid(llr);
  const values = pointsOf(models, probabilityOf, (probabilities, same) =>
    reliabilityCurve(probabilities, same, { prior: 0.5 }).map((bin) => ({
      x: bin.predicted,
      y: bin.observed,
    })),
  );
  const x = axisEncoding('x', { title: 'Predicted probability', domain: [0, 1] });
  const y = axisEncoding('y', { title: 'Share with the same speaker', domain: [0, 1] });
  return inPanels(
    values,
    [diagonal(0, 1, { x, y }), { ...curves(values, { x, y }), mark: { type: 'line', point: true } }],
    SQUARE,
  );
}

function scoreOf({ score }: ScoredTrial): number {
  return score;
}

/** A series is left out unless each of its trials has the value. */
function pointsOf<Point extends { x: number; y: number }>(
  models: readonly ScoreSeries[],
  valueOf: (trial: ScoredTrial) => number | undefined,
  curveOf: (values: Float64Array, same: Uint8Array) => Point[],
): (Point & Placement & { order: number })[] {
  const complete = models.filter(({ trials }) => trials.every((trial) => valueOf(trial) !== undefined));
  return complete.flatMap(({ series, trials }) =>
    measurableLevels(trials).flatMap(([level, group]) =>
      curveOf(
        columnOf(group, (trial) => valueOf(trial)!),
        labelsOf(group),
      ).map((point, order) => ({
        ...point,
        series,
        panel: level === 'all' ? undefined : level,
        order,
      })),
    ),
  );
}

function curves(values: readonly Placement[], encoding: Fragment): Fragment {
  return { mark: 'line', encoding: { ...encoding, color: seriesColour(values), order: { field: 'order' } } };
}

function diagonal(from: number, to: number, position: Fragment): Fragment {
  return guide({ x: from, y: from, end: to }, { ...position, x2: { field: 'end' }, y2: { field: 'end' } });
}

/** A dashed rule. The aggregate leaves one row in each panel, so it is drawn once. */
function guide(fields: Record<string, number>, encoding: Fragment): Fragment {
  const constants = Object.entries(fields).map(([as, value]) => ({ calculate: String(value), as }));
  return {
    transform: [{ aggregate: [{ op: 'count', as: 'points' }] }, ...constants],
    mark: { type: 'rule', color: '#aab1bd', strokeDash: [4, 4] },
    encoding,
  };
}
