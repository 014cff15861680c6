// Draws base AUC against training speakers, from the output of suite.ts on one corpus.
//   npx tsx --conditions=parlance-source tools/studies/plot-speakers.ts RESULTS.csv docs/speakers.svg
import { readFile, writeFile } from 'node:fs/promises';
import { lineChart, renderChart } from '@parlance/eval';

const [results, out] = process.argv.slice(2);
const points = (await readFile(results, 'utf8')).split('\n').flatMap((line) => {
  const [, series, speakers, base] = /^(adapt|stylometric)@(\d+),[^,]*,([\d.]+)/.exec(line) ?? [];
  return series ? [{ series, x: Number(speakers), y: Number(base) }] : [];
});
const ticks = [...new Set(points.map(({ x }) => x))];
const chart = lineChart(points, {
  x: { title: 'Labelled speakers', scale: 'log', ticks },
  y: { title: 'AUC on base' },
  width: 420,
  height: 240,
});
await writeFile(out, await renderChart(chart));
