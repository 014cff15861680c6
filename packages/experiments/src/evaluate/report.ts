// An evaluation as one self-contained page.
import type { ScoredTrial } from '@parlance/data';
import {
  type Chart,
  type ChartPoint,
  detChart,
  distributionChart,
  lineChart,
  reliabilityChart,
  renderChart,
  rocChart,
  tableToHtml,
  tippettChart,
} from '@parlance/eval';
import { type PageSection, escapeHtml, htmlFigure, htmlPage } from '@parlance/eval/internal';
import type { Audit } from '../audit/audit.js';
import { auditTables } from '../audit/tables.js';
import type { LengthResult } from './lengths.js';
import { evaluationSummary } from './summary.js';
import { type EvaluationFigures, evaluationTables } from './tables.js';
import { type WorstTrial, describeWorstTrial } from './worst-trials.js';

/** What `evaluationPage` shows: the result of `evaluateModel` or `evaluateScores`, and any extras. */
export interface EvaluationReport extends EvaluationFigures {
  /** What was evaluated, and on what. */
  subject: string;
  trials: readonly ScoredTrial[];
  /** The scores behind `comparison`. */
  against?: readonly ScoredTrial[];
  audit?: Audit;
  errors?: readonly WorstTrial[];
  warnings?: readonly string[];
}

const EXCERPT_CHARACTERS = 20_000;

const STYLE = `
.summary { font-size: 17px; }
.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 16px; }
.sides > div { min-width: 0; }
.speech { max-height: 260px; padding: 8px 12px; overflow-y: auto; background: var(--tint); border-radius: 6px; font-size: 13px; }
.speech p { margin: 3px 0; }
.check { padding: 6px 14px; max-width: none; border-left: 4px solid var(--line); }
.check.pass { border-color: #009e73; }
.check.warn { border-color: #e69f00; background: #fff6e5; }
`;

/** One HTML page with no scripts and no outside requests. It quotes transcripts only if `errors` holds their documents. */
export async function evaluationPage(report: EvaluationReport): Promise<string> {
  const { subject, lengths, audit, errors, warnings = [] } = report;
  const tables = evaluationTables(report).map(tableToHtml).join('');
  return htmlPage({
    title: 'Evaluation',
    subtitle: subject,
    style: STYLE,
    body: [
      ...evaluationSummary(report).map((paragraph) => `<p class="summary">${escapeHtml(paragraph)}</p>`),
      ...warnings.map((warning) => `<p class="warning">${escapeHtml(warning)}</p>`),
    ].join('\n'),
    sections: [
      { title: 'Measures', html: tables },
      ...(lengths ? [await lengthSection(lengths, report)] : []),
      ...(await chartSections(report)),
      ...(audit ? [auditSection(audit)] : []),
      ...(errors?.length ? [errorsSection(errors)] : []),
    ],
  });
}

async function lengthSection(
  lengths: readonly LengthResult[],
  { levels, medianWords = 0 }: EvaluationReport,
): Promise<PageSection> {
  const isWholeLonger = medianWords > lengths.at(-1)!.words;
  const cuts = [...lengths, ...(isWholeLonger ? [{ words: medianWords, levels }] : [])];
  const points = cuts.flatMap(({ words: x, levels: own }) =>
    own.flatMap(({ level: series, auc, aucInterval, cllr, cllrInterval }): ChartPoint[] => [
      { panel: 'AUC (higher is better)', series, x, y: auc, low: aucInterval?.low, high: aucInterval?.high },
      ...(cllr === undefined
        ? []
        : [
            {
              panel: 'Cllr (lower is better)',
              series,
              x,
              y: cllr,
              low: cllrInterval?.low,
              high: cllrInterval?.high,
            },
          ]),
    ]),
  );
  const chart = lineChart(points, {
    x: { title: 'Words in each text', scale: 'log', ticks: cuts.map(({ words }) => words) },
    y: { title: '' },
    separateScales: true,
    width: 380,
    height: 250,
  });
  const note = `Guessing has an AUC of 0.5, and saying nothing a Cllr of 1.${isWholeLonger ? ' The last point is the whole texts, at their median length.' : ''}`;
  return { title: 'Length', html: htmlFigure('The same trials, cut short', await renderChart(chart), note) };
}

async function chartSections(report: EvaluationReport): Promise<PageSection[]> {
  const labelled = (rows: readonly ScoredTrial[]): ScoredTrial[] =>
    rows.filter(({ same }) => same !== undefined);
  const [trials, against] = [labelled(report.trials), report.against && labelled(report.against)];
  const series = against
    ? [
        { series: 'this', trials },
        { series: 'other', trials: against },
      ]
    : [{ trials }];
  const figure = async (caption: string, chart: Chart, note?: string): Promise<string> =>
    htmlFigure(caption, await renderChart(chart), note);

  const discrimination = [
    await figure('ROC', rocChart(series)),
    await figure('DET', detChart(series), 'The EER is where a curve crosses the diagonal.'),
    await figure('Score distributions', distributionChart(series)),
  ];
  const hasRatios = trials.every(({ llr }) => llr !== undefined);
  const calibration: string[] = [];
  if (hasRatios) {
    const note =
      'Same-speaker trials left of 0, and different-speaker trials right of it, are misleading evidence.';
    calibration.push(await figure('Tippett plot', tippettChart(series), note));
  }
  if (hasRatios || trials.every(({ probability }) => probability !== undefined)) {
    const note = 'Both classes weigh the same. A calibrated model follows the diagonal.';
    calibration.push(await figure('Reliability', reliabilityChart(series), note));
  }
  return [
    { title: 'Discrimination', html: discrimination.join('') },
    ...(calibration.length > 0 ? [{ title: 'Calibration', html: calibration.join('') }] : []),
  ];
}

function auditSection(audit: Audit): PageSection {
  const checks = audit.checks.map(
    ({ name, status, message }) =>
      `<p class="check ${status}"><strong>${name}: ${status}.</strong> ${escapeHtml(message)}</p>`,
  );
  return {
    title: 'Shortcut audit',
    html: `${checks.join('\n')}<div class="row">${auditTables(audit).map(tableToHtml).join('')}</div>`,
  };
}

function errorsSection(errors: readonly WorstTrial[]): PageSection {
  const figures = errors.map((error) => {
    const { headline, sides } = describeWorstTrial(error, EXCERPT_CHARACTERS);
    const columns = sides.map(({ label, excerpt }) => {
      const lines = excerpt.map((utterance) => `<p dir="auto">${escapeHtml(utterance)}</p>`);
      const speech = lines.length > 0 ? `<div class="speech">${lines.join('')}</div>` : '';
      return `<div><p class="note">${escapeHtml(label)}</p>${speech}</div>`;
    });
    return htmlFigure(headline, `<div class="sides">${columns.join('')}</div>`);
  });
  return { title: 'Worst trials', html: figures.join('') };
}
