// Charts of scored trials: ROC, DET, score distributions, Tippett and reliability plots.
import { groupBy, range, sigmoid } from '@parlance/core';
import type { ScoredTrial } from '@parlance/data';
import { measurableLevels } from '../levels.js';
import { reliabilityCurve } from '../metrics/calibration.js';
import { detCurve, rocCurve, tippettCurve } from '../metrics/curves.js';
import { probit } from '../statistics/distributions.js';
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

export function rocChart(models: readonly ScoreSeries[]): Chart {
  const values = pointsOf(models, (trials, same) =>
    rocCurve(scoresOf(trials), same, CURVE).map((point) => ({
      x: point.falsePositiveRate,
      y: point.truePositiveRate,
    })),
  );
  const x = axisEncoding('x', { title: 'False positive rate', domain: [0, 1] });
  const y = axisEncoding('y', { title: 'True positive rate', domain: [0, 1] });
  return inPanels(values, [diagonal(0, 1, { x, y }), curves(values, { x, y })], SQUARE);
}

export function detChart(models: readonly ScoreSeries[]): Chart {
  const ticks = DET_PERCENTAGES.map((percentage) => probit(percentage / 100));
  const [low, high] = [probit(0.005), probit(0.98)];
  // Cut here and not by an SVG clip path, whose id would differ from one rendering to the next.
  const values = pointsOf(models, (trials, same) =>
    detCurve(scoresOf(trials), same, CURVE).filter(
      ({ x, y }) => Math.min(x, y) >= low && Math.max(x, y) <= high,
    ),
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
  const values = pointsOf(models, (trials) => {
    const sorted = Float64Array.from(scoresOf(trials).filter(Number.isFinite)).sort();
    const low = sorted.at(0) ?? 0;
    const width = ((sorted.at(-1) ?? 0) - low) / BINS || 1;
    const binOf = ({ score }: ScoredTrial): number =>
      Math.max(0, Math.min(BINS - 1, Math.floor((score - low) / width)));
    return CLASSES.flatMap((kind, index) => {
      const members = trials.filter(({ same }) => same === (index === 0));
      const bins = groupBy(members, binOf);
      return range(BINS).map((bin) => ({
        kind,
        x: low + (bin + 0.5) * width,
        y: (bins.get(bin)?.length ?? 0) / members.length,
      }));
    });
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
    having(models, ({ llr }) => llr),
    (trials, same) =>
      tippettCurve(scoresOf(trials), same, CURVE).flatMap((point) => [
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
  const calibrated = having(models, ({ llr, probability }) =>
    llr === undefined ? probability : sigmoid(llr),
  );
  const values = pointsOf(calibrated, (trials, same) =>
    reliabilityCurve(scoresOf(trials), same, { prior: 0.5 }).map((bin) => ({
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

function scoresOf(trials: readonly ScoredTrial[]): number[] {
  return trials.map(({ score }) => score);
}

/** The series in which every trial has the value, with that value as the score. */
function having(
  models: readonly ScoreSeries[],
  valueOf: (trial: ScoredTrial) => number | undefined,
): ScoreSeries[] {
  return models
    .filter(({ trials }) => trials.every((trial) => valueOf(trial) !== undefined))
    .map(({ series, trials }) => ({
      series,
      trials: trials.map((trial) => ({ ...trial, score: valueOf(trial)! })),
    }));
}

function pointsOf<Point extends { x: number; y: number }>(
  models: readonly ScoreSeries[],
  curveOf: (trials: ScoredTrial[], same: boolean[]) => Point[],
): (Point & Placement & { order: number })[] {
  return models.flatMap(({ series, trials }) =>
    measurableLevels(trials).flatMap(([level, group]) =>
      curveOf(
        group,
        group.map(({ same }) => same === true),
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
