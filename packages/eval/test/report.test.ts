import { Random, range } from '@parlance/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  detChart,
  distributionChart,
  escapeHtml,
  htmlPage,
  lineChart,
  matrixChart,
  reliabilityChart,
  renderChart,
  rocChart,
  scatterChart,
  tableToHtml,
  tableToJson,
  tableToLatex,
  tableToMarkdown,
  tippettChart,
  trainingChart,
} from '../src/index.js';

const MARKUP = '<script>alert("1")</script>';
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

describe('pages', () => {
  test('escaped text has no markup and can be recovered', () => {
    const names = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'" };
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'&<>"\';ampltg#39 ') }), (text) => {
        const escaped = escapeHtml(text);
        expect(escaped).not.toMatch(/[<>"']/);
        expect(escaped.replace(/&(#?\w+);/g, (_, name) => names[name])).toBe(text);
      }),
      { seed: 1 },
    );
  });

  test('titles stay text, and every link of the contents has its section', () => {
    const sections = range(3).map(() => ({ title: MARKUP, introduction: MARKUP, html: '<hr>' }));
    const page = htmlPage({ title: MARKUP, subtitle: MARKUP, sections });
    expect(page).not.toContain('<script');
    const targets = [...page.matchAll(/href="#([^"]+)"/g)].map((match) => match[1]);
    expect(targets).toHaveLength(3);
    for (const target of targets) expect(page).toContain(`id="${target}"`);
  });
});

describe('tables', () => {
  const table = {
    caption: 'Results',
    columns: [
      { label: 'Model' },
      { label: 'AUC', group: 'base', best: 'highest' },
      { label: 'EER', group: 'base', best: 'lowest' },
      { label: 'Trials' },
    ],
    rows: [
      ['a_1 | b', { value: 0.9, interval: { low: 0.85, high: 0.95 } }, 0.3, 10],
      ['50% & more', 0.8, 0.1, 20],
      ['c', 0.7, undefined, 30],
    ],
  };
  const marksOf = (rows) =>
    tableToJson({ columns: [{ label: 'AUC', best: 'highest' }], rows }).rows.map(
      ({ cells }) => cells[0]?.mark,
    );

  test('Markdown', () => {
    expect(tableToMarkdown(table).split('\n')).toEqual([
      '**Results**',
      '',
      '| Model | base: AUC | base: EER | Trials |',
      '| --- | ---: | ---: | ---: |',
      '| a\\_1 \\| b | **0.900** [0.850, 0.950] | 0.300 | 10 |',
      '| 50% \\& more | <ins>0.800</ins> | **0.100** | 20 |',
      '| c | 0.700 | – | 30 |',
      '',
    ]);
  });

  test('LaTeX', () => {
    const latex = tableToLatex(table);
    expect(latex).toContain('\\begin{tabular}{lrrr}');
    expect(latex).toContain('\\multicolumn{2}{c}{base}');
    expect(latex).toContain('a\\_1 \\textbar{} b & \\textbf{0.900} & 0.300 & 10 \\\\');
    expect(latex).toContain('50\\% \\& more & \\underline{0.800} & \\textbf{0.100} & 20 \\\\');
    expect(latex).toContain('c & 0.700 & -- & 30');
  });

  test('HTML keeps every label as text', () => {
    const html = tableToHtml({
      caption: MARKUP,
      note: MARKUP,
      columns: [{ label: MARKUP, group: MARKUP }],
      rows: [{ group: MARKUP, cells: [MARKUP] }],
    });
    expect(count(html, /&lt;script&gt;/g)).toBe(6);
    expect(html).not.toContain('<script');
  });

  test('JSON is not rounded', () => {
    expect(
      tableToJson({ columns: [{ label: 'x' }], rows: [[1 / 3], [NaN]] }).rows.map(({ cells }) => cells[0]),
    ).toEqual([{ value: 1 / 3 }, null]);
  });

  test('numbers that print alike tie, and groups of rows compete apart', () => {
    expect(marksOf([[0.9001], [0.9002], [0.8], [0.7]])).toEqual(['best', 'best', 'second', undefined]);
    expect(marksOf([[0.9], [undefined]])).toEqual([undefined, undefined]);
    const grouped = [0.5, 0.6, 0.9, 0.8].map((value, row) => ({
      group: row < 2 ? 'a' : 'b',
      cells: [value],
    }));
    expect(marksOf(grouped)).toEqual([undefined, 'best', 'best', undefined]);
  });
});

describe('charts', () => {
  const random = new Random(1);
  const models = [MARKUP, '__proto__', 'constructor'].map((series) => ({
    series,
    trials: ['base', 'hard'].flatMap((level) =>
      range(200).map((index) => {
        const score = random.normal() + (index % 2) - 0.5;
        return { level, left: 'a', right: 'b', same: index % 2 === 1, score, llr: score };
      }),
    ),
  }));

  test.each([
    ['ROC', rocChart, /aria-roledescription="line mark"/g, 6, 'True positive rate'],
    ['DET', detChart, /aria-roledescription="line mark"/g, 6, 'Misses (%)'],
    ['Tippett', tippettChart, /aria-roledescription="line mark"/g, 12, 'likelihood ratio'],
    ['reliability', reliabilityChart, /aria-roledescription="line mark"/g, 6, 'Predicted probability'],
    ['distribution', distributionChart, /aria-roledescription="area mark"/g, 12, 'Share of trials'],
  ])('%s draws every model at every level, whatever its name', async (_, chart, mark, marks, axis) => {
    const svg = await renderChart(chart(models));
    expect(count(svg, mark)).toBe(marks);
    expect(svg).toContain(`${axis}</text>`);
    expect(svg).not.toMatch(/<script|NaN/);
    expect(await renderChart(chart(models))).toBe(svg);
  });

  test('a perfect model has an empty DET plot', async () => {
    const trials = range(4).map((score) => ({ left: 'a', right: 'b', same: score > 1, score }));
    expect(await renderChart(detChart([{ trials }]))).not.toMatch(/NaN|"line mark"/);
  });

  test('text on an axis keeps its order', async () => {
    const points = ['20', '100', 'all'].map((x, y) => ({ x, y: y / 10 }));
    const svg = await renderChart(lineChart(points, { x: { title: 'Utterances' }, y: { title: 'AUC' } }));
    expect(svg).toMatch(/>20<.*>100<.*>all</s);
  });

  test('values that are not finite are left out', async () => {
    const points = [1, NaN, Infinity, 2].map((y, index) => ({ x: 10 ** -index, y }));
    const svg = await renderChart(
      scatterChart(points, { x: { title: 'rate', scale: 'log' }, y: { title: 'AUC' } }),
    );
    expect(count(svg, /aria-roledescription="point"/g)).toBe(2);
  });

  test('a matrix prints its values, and training has a panel for each metric', async () => {
    expect(
      await renderChart(matrixChart([{ x: 'base', y: 'hard', value: 0.12345 }], { x: 'a', y: 'b' })),
    ).toContain('>0.123<');
    const svg = await renderChart(
      trainingChart(
        ['loss', 'dev/auc'].flatMap((metric) => range(3).map((step) => ({ metric, step, value: step }))),
      ),
    );
    expect(count(svg, /aria-roledescription="line mark"/g)).toBe(2);
  });
});
