// An evaluation as one self-contained page.
import type { ScoredTrial } from '@parlance/data';
import {
  type Chart,
  type PageSection,
  detChart,
  distributionChart,
  escapeHtml,
  htmlFigure,
  htmlPage,
  reliabilityChart,
  renderChart,
  rocChart,
  tableToHtml,
  tippettChart,
} from '@parlance/eval';
import type { Audit } from '../audit/audit.js';
import { auditTables } from '../audit/tables.js';
import { type EvaluationFigures, evaluationTables } from './tables.js';
import { type WorstTrial, describeWorstTrial } from './worst-trials.js';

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
.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 16px; }
.sides > div { min-width: 0; }
.speech { max-height: 260px; padding: 8px 12px; overflow-y: auto; background: var(--tint); border-radius: 6px; font-size: 13px; }
.speech p { margin: 3px 0; }
.check { padding: 6px 14px; max-width: none; border-left: 4px solid var(--line); }
.check.pass { border-color: #009e73; }
.check.warn { border-color: #e69f00; background: #fff6e5; }
`;

/** The page quotes transcripts only if `errors` holds their documents. */
export async function evaluationPage(report: EvaluationReport): Promise<string> {
  const { subject, audit, errors, warnings = [] } = report;
  const tables = evaluationTables(report).map(tableToHtml).join('');
  return htmlPage({
    title: 'Evaluation',
    subtitle: subject,
    style: STYLE,
    body: warnings.map((warning) => `<p class="warning">${escapeHtml(warning)}</p>`).join('\n'),
    sections: [
      { title: 'Measures', html: tables },
      ...(await chartSections(report)),
      ...(audit ? [auditSection(audit)] : []),
      ...(errors?.length ? [errorsSection(errors)] : []),
    ],
  });
}

async function chartSections({ trials, against }: EvaluationReport): Promise<PageSection[]> {
  const labelled = (rows: readonly ScoredTrial[]): ScoredTrial[] =>
    rows.filter(({ same }) => same !== undefined);
  const own = labelled(trials);
  const series = against
    ? [
        { series: 'this', trials: own },
        { series: 'other', trials: labelled(against) },
      ]
    : [{ trials: own }];
  const figure = async (caption: string, chart: Chart, note?: string): Promise<string> =>
    htmlFigure(caption, await renderChart(chart), note);

  const discrimination = [
    await figure('ROC', rocChart(series)),
    await figure('DET', detChart(series), 'The EER is where a curve crosses the diagonal.'),
    await figure('Score distributions', distributionChart(series)),
  ];
  const hasRatios = own.every(({ llr }) => llr !== undefined);
  const calibration: string[] = [];
  if (hasRatios) {
    const note =
      'Same-speaker trials left of 0, and different-speaker trials right of it, are misleading evidence.';
    calibration.push(await figure('Tippett plot', tippettChart(series), note));
  }
  if (hasRatios || own.every(({ probability }) => probability !== undefined)) {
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
