// Turns a vega-lite chart into SVG, without a browser, in the style that all of Parlance's pages share.
import type { Config, TopLevelSpec } from 'vega-lite';

/** A vega-lite specification that holds its own data. Vega's type would need the DOM's in every consumer. */
export type Chart = object;

/** Okabe and Ito's palette for colour-blind readers, then three of Tol's. */
const COLOURS = [
  '#0072b2',
  '#d55e00',
  '#009e73',
  '#cc79a7',
  '#e69f00',
  '#56b4e9',
  '#333333',
  '#882255',
  '#999933',
  '#332288',
];

const LABELS = { labelColor: '#5b6577', labelFontSize: 11, titleColor: '#1d2433', titleFontSize: 12 };

const STYLE: Config = {
  font: 'Helvetica, Arial, sans-serif',
  range: { category: COLOURS },
  mark: { color: COLOURS[0] },
  line: { strokeWidth: 1.8 },
  view: { stroke: '#dde1e8' },
  axis: { ...LABELS, titleFontWeight: 'normal', gridColor: '#eef0f4', domain: false, tickColor: '#dde1e8' },
  legend: { ...LABELS, labelFontSize: 12, labelLimit: 260, symbolOpacity: 1 },
  header: { ...LABELS, labelColor: '#1d2433', labelFontSize: 13, labelFontWeight: 'bold' },
};

/**
 * The chart as SVG text.
 *
 * @example
 * const svg = await renderChart(rocChart([{ series: 'tfidf', trials }]));
 */
export async function renderChart(chart: Chart): Promise<string> {
  const [vega, { compile }] = await Promise.all([import('vega'), import('vega-lite')]);
  const logger = vega.logger(vega.None);
  const { spec } = compile(chart as TopLevelSpec, { config: STYLE, logger });
  const view = new vega.View(vega.parse(spec), { renderer: 'none', logger });
  try {
    return await view.toSVG();
  } finally {
    view.finalize();
  }
}
