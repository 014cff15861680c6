// Writes a benchmark's report: one HTML page, the tables as Markdown, LaTeX and JSON, and the figures as SVG.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type TaskOptions,
  reportProgress,
  writeAtomic,
  writeFileAtomic,
  writeJsonAtomic,
} from '@parlance/core';
import { renderChart, tableToHtml, tableToJson, tableToLatex, tableToMarkdown } from '@parlance/eval';
import { escapeHtml, htmlFigure, htmlPage } from '@parlance/eval/internal';
import type { Block, Section } from './outline.js';

export const REPORT_FILES = {
  page: 'report.html',
  markdown: 'tables.md',
  latex: 'tables.tex',
  results: 'results.json',
};

export const RESULTS_VERSION = 1;
const STYLE =
  'details { margin: 6px 0; } summary { color: var(--accent); cursor: pointer; } details figure { margin-top: 8px; }';

export interface Report {
  title: string;
  subtitle: string;
  /** Shown above everything else. */
  warnings: string[];
  sections: Section[];
  /** Goes into results.json, beside the tables. */
  results: object;
}

export async function writeReport(folder: string, report: Report, task: TaskOptions): Promise<void> {
  const sections = report.sections.filter(({ blocks }) => blocks.length > 0);
  const blocks = sections.flatMap((section) => section.blocks);
  const tables = blocks.filter((block) => 'table' in block);
  const charts = blocks.filter((block) => 'chart' in block);

  const drawings = new Map<Block, string>();
  await writeAtomic(join(folder, 'figures'), async (figures) => {
    await mkdir(figures);
    for (const block of charts) {
      const svg = await renderChart(block.chart);
      drawings.set(block, svg);
      await writeFile(join(figures, `${block.name}.svg`), svg);
      await reportProgress(task, { task: 'drawing', done: drawings.size, total: charts.length });
    }
  });

  const markdown = sections.flatMap(({ title, blocks: own }) => {
    const texts = own.flatMap((block) => ('table' in block ? tableToMarkdown(block.table) : []));
    return texts.length > 0 ? [`## ${title}\n`, ...texts] : [];
  });
  await writeFileAtomic(join(folder, REPORT_FILES.markdown), markdown.join('\n'));
  await writeFileAtomic(
    join(folder, REPORT_FILES.latex),
    ['% Needs \\usepackage{booktabs}.\n', ...tables.map(({ table }) => tableToLatex(table))].join('\n'),
  );
  await writeJsonAtomic(join(folder, REPORT_FILES.results), {
    format: 'parlance-benchmark',
    version: RESULTS_VERSION,
    ...report.results,
    tables: tables.map(({ name, table }) => ({ name, ...tableToJson(table) })),
  });

  const htmlOf = (block: Block): string => {
    const caption = 'table' in block ? block.table.caption : block.caption;
    const inside = block.folded ? undefined : caption;
    const html =
      'table' in block
        ? tableToHtml({ ...block.table, caption: inside })
        : htmlFigure(inside, drawings.get(block)!);
    return block.folded
      ? `<details><summary>${escapeHtml(caption ?? block.name)}</summary>${html}</details>`
      : html;
  };
  const page = htmlPage({
    title: report.title,
    subtitle: report.subtitle,
    body: report.warnings.map((warning) => `<p class="warning">${escapeHtml(warning)}</p>`).join('\n'),
    sections: sections.map((section) => ({ ...section, html: section.blocks.map(htmlOf).join('\n') })),
    style: STYLE,
  });
  await writeFileAtomic(join(folder, REPORT_FILES.page), page);
}
