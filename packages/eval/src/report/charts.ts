// General charts: lines, a scatter and a matrix. Users' text travels only as data, never as a field or an expression.
import type { Chart } from './render-chart.js';

/** Which line a point belongs to, and which panel. Panels wrap, unless they also have a `row`. */
export interface Placement {
  series?: string;
  panel?: string;
  row?: string;
}

/** The title and scale of a chart's axis. */
export interface ChartAxis {
  title: string;
  /** `ordinal` keeps the order of the data. The default is `linear` for numbers and `ordinal` for text. */
  scale?: 'linear' | 'log' | 'ordinal';
  domain?: [number, number];
  /** The numbers to mark, in place of round ones. The axis then ends a little beyond them. */
  ticks?: readonly number[];
}

/** One point of a chart, with its interval if it has one. */
export interface ChartPoint extends Placement {
  x: number | string;
  y: number;
  /** The ends of an interval around `y`. */
  low?: number;
  high?: number;
}

/** A chart's axes and size. */
export interface ChartOptions {
  x: ChartAxis;
  y: ChartAxis;
  /** The size of one panel, in pixels. */
  width?: number;
  height?: number;
  /** Gives each panel its own y axis. */
  separateScales?: boolean;
}

/** A part of a vega-lite specification. Its own types do not survive being composed. */
export type Fragment = Record<string, unknown>;

const PANELS_PER_ROW = 3;

/** Points joined by a line for each series. `renderChart` draws it. */
export function lineChart(points: readonly ChartPoint[], options: ChartOptions): Chart {
  return pointChart(points, options, { type: 'line', point: { size: 28 } });
}

/** Points with a colour for each series. `renderChart` draws it. */
export function scatterChart(points: readonly ChartPoint[], options: ChartOptions): Chart {
  return pointChart(points, options, { type: 'point', filled: true, size: 60, opacity: 0.85 });
}

function pointChart(points: readonly ChartPoint[], options: ChartOptions, mark: Fragment): Chart {
  const values = points.filter(
    ({ x, y }) => Number.isFinite(y) && (typeof x === 'string' || Number.isFinite(x)),
  );
  const x = axisEncoding(
    'x',
    options.x,
    values.map((point) => point.x),
  );
  const y = axisEncoding(
    'y',
    options.y,
    values.map((point) => point.y),
  );
  const color = seriesColour(values);
  const intervals = {
    mark: { type: 'rule', opacity: 0.35, strokeWidth: 1.5 },
    encoding: { x, y: { ...y, field: 'low' }, y2: { field: 'high' }, color },
  };
  const layers = [
    ...(values.some(({ low }) => low !== undefined) ? [intervals] : []),
    { mark, encoding: { x, y, color } },
  ];
  return inPanels(values, layers, options);
}

/** The value of one metric at one step of training. */
export interface TrainingPoint {
  /** The run or model. */
  series?: string;
  metric: string;
  step: number;
  value: number;
}

/** One panel for each metric. */
export function trainingChart(points: readonly TrainingPoint[], stepTitle = 'Step'): Chart {
  return lineChart(
    points.map(({ series, metric, step, value }) => ({ series, panel: metric, x: step, y: value })),
    { x: { title: stepTitle }, y: { title: '' }, separateScales: true },
  );
}

/** One cell of a heat map. */
export interface MatrixCell extends Omit<Placement, 'series'> {
  x: string;
  y: string;
  value: number;
}

/** A heat map of AUCs: blue above chance, red below. */
export function matrixChart(cells: readonly MatrixCell[], titles: { x: string; y: string }): Chart {
  const position = {
    x: axisEncoding(
      'x',
      { title: titles.x },
      cells.map(({ x }) => x),
    ),
    y: axisEncoding(
      'y',
      { title: titles.y },
      cells.map(({ y }) => y),
    ),
  };
  const value = { field: 'value', type: 'quantitative' };
  const fill = { ...value, title: 'AUC', scale: { scheme: 'redblue', domain: [0, 1] }, legend: null };
  const ink = { condition: { test: 'abs(datum.value - 0.5) > 0.3', value: 'white' }, value: '#1d2433' };
  const layers = [
    { mark: { type: 'rect', stroke: 'white' }, encoding: { ...position, color: fill } },
    {
      mark: { type: 'text', fontSize: 12 },
      encoding: { ...position, text: { ...value, format: '.3f' }, color: ink },
    },
  ];
  return inPanels(cells, layers, { width: 165, height: 105, columns: 5 });
}

export function axisEncoding(
  field: string,
  axis: ChartAxis,
  values: readonly (number | string)[] = [],
): Fragment {
  const {
    title,
    domain,
    ticks,
    scale = values.some((value) => typeof value === 'string') ? 'ordinal' : 'linear',
  } = axis;
  if (scale === 'ordinal') {
    return {
      field,
      title,
      type: 'ordinal',
      scale: { domain: [...new Set(values.map(asLabel))] },
      axis: { labelAngle: 0, labelOverlap: true },
    };
  }
  const whole = values.length > 0 && values.every(Number.isInteger);
  return {
    field,
    title,
    type: 'quantitative',
    scale: { type: scale, domain, zero: false, ...(ticks && { nice: false, padding: 14 }) },
    axis: {
      ...(ticks ? { values: ticks, labelOverlap: 'greedy' } : { tickCount: 5 }),
      ...(whole && { tickMinStep: 1, format: ',d' }),
    },
  };
}

/** Colours follow the order of the data, so that a model keeps its colour from chart to chart. */
export function seriesColour(values: readonly Placement[]): Fragment | undefined {
  const domain = distinct(values, 'series');
  if (domain.length === 0) return undefined;
  const scheme = domain.length > 10 ? 'tableau20' : undefined;
  return { field: 'series', type: 'nominal', title: null, scale: { domain: domain.map(asLabel), scheme } };
}

export function inPanels(
  values: readonly Placement[],
  layer: Fragment[],
  options: Pick<ChartOptions, 'width' | 'height' | 'separateScales'> & {
    columns?: number;
    separateX?: boolean;
  },
): Chart {
  const [panels, rows] = [distinct(values, 'panel'), distinct(values, 'row')];
  const single = panels.length <= 1 && rows.length === 0;
  const { width = single ? 380 : 270, height = single ? 280 : 200, columns = PANELS_PER_ROW } = options;
  const spec = { width, height, layer };
  const ordered = values.map((value) => ({
    ...Object.fromEntries(Object.entries(value).map(([field, content]) => [field, asLabel(content)])),
    panelOrder: panels.indexOf(value.panel ?? ''),
    rowOrder: rows.indexOf(value.row ?? ''),
  }));
  const data = { values: ordered };
  if (panels.length === 0 && rows.length === 0) return { data, ...spec };
  const by = (field: string): Fragment => ({
    field,
    type: 'nominal',
    title: null,
    sort: { field: `${field}Order`, op: 'min' },
  });
  const layout =
    rows.length > 0
      ? { facet: { row: by('row'), ...(panels.length > 0 && { column: by('panel') }) } }
      : { facet: by('panel'), columns };
  const scale = {
    ...(options.separateScales && { y: 'independent' }),
    ...(options.separateX && { x: 'independent' }),
  };
  // In a wrapped layout, shared axes would stand under panels that are not there.
  const axis = rows.length === 0 && panels.length > columns ? { x: 'independent' } : {};
  return { data, ...layout, spec, resolve: { scale, axis } };
}

function distinct(values: readonly Placement[], key: keyof Placement): string[] {
  return [...new Set(values.flatMap((value) => value[key] ?? []))];
}

/** Vega groups by plain objects and would lose a name like `__proto__`, so such a name gets a zero-width space. */
function asLabel(value: unknown): unknown {
  return typeof value === 'string' && value in Object.prototype ? `${value}\u200b` : value;
}
