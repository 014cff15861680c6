// An evaluation as tables, the same in the terminal and on the page.
import type {
  Difference,
  Evaluation,
  Interval,
  LevelComparison,
  LevelResult,
  ReportTable,
  TableCell,
  TableColumn,
} from '@parlance/eval';
import type { Retrieval } from './retrieval.js';

/** What was measured, from a model or from its scores alone. */
export interface EvaluationFigures extends Evaluation {
  retrieval?: Retrieval;
  comparison?: LevelComparison[];
}

export const figureColumns = (...labels: string[]): TableColumn[] =>
  labels.map((label) => ({ label, digits: 3 }));

export const withInterval = (value: number | undefined, interval: Interval | undefined): TableCell =>
  value === undefined ? undefined : { value, interval };

export function evaluationTables(figures: EvaluationFigures): ReportTable[] {
  const { levels, settings, retrieval, comparison } = figures;
  return [
    discriminationTable(figures),
    ...(levels.some(({ calibrationError }) => calibrationError) ? [calibrationTable(levels)] : []),
    ...(levels.some(({ pan }) => pan) ? [panTable(levels, settings.edition)] : []),
    ...(retrieval ? [retrievalTable(retrieval)] : []),
    ...(comparison ? [comparisonTable(comparison)] : []),
  ];
}

function discriminationTable(evaluation: Evaluation): ReportTable {
  const { levels, settings } = evaluation;
  return {
    caption: 'Verification',
    note: `${describeIntervals(evaluation)}minDCF assumes a prior of ${settings.dcfPrior}.`,
    columns: [
      { label: 'level' },
      { label: 'same' },
      { label: 'different' },
      ...figureColumns('AUC', 'EER', 'minDCF', 'min Cllr'),
    ],
    rows: levels.map((result) => [
      result.level,
      result.positives,
      result.negatives,
      withInterval(result.auc, result.aucInterval),
      withInterval(result.eer, result.eerInterval),
      result.minDcf,
      result.minCllr,
    ]),
  };
}

function describeIntervals({ levels, settings }: Evaluation): string {
  if (!levels.some(({ aucInterval }) => aucInterval)) return '';
  const start = `${Number((100 * settings.confidence).toPrecision(10))}% intervals from ${settings.resamples} resamples of`;
  const bySpeaker = levels.filter(({ resampled }) => resampled === 'speakers');
  if (bySpeaker.length === levels.length) {
    return `${start} the ${Math.max(...levels.map(({ speakers = 0 }) => speakers))} speakers. `;
  }
  const others =
    bySpeaker.length > 0 ? ` (of speakers on ${bySpeaker.map(({ level }) => level).join(', ')})` : '';
  return `${start} trials${others}: too narrow if speakers recur. `;
}

function calibrationTable(levels: readonly LevelResult[]): ReportTable {
  return {
    caption: 'Calibration',
    note: 'Lower is better. Cllr is 1 for a model that says nothing; its excess over min Cllr is lost to calibration.',
    columns: [{ label: 'level' }, ...figureColumns('Cllr', 'min Cllr', 'ECE', 'MCE')],
    rows: levels.map(({ level, cllr, cllrInterval, minCllr, calibrationError }) => [
      level,
      withInterval(cllr, cllrInterval),
      minCllr,
      calibrationError?.expected,
      calibrationError?.maximum,
    ]),
  };
}

function panTable(levels: readonly LevelResult[], edition: number): ReportTable {
  return {
    caption: `PAN measures (${edition})`,
    columns: [{ label: 'level' }, ...figureColumns('AUC', 'c@1', 'F1', 'F0.5u', 'Brier', 'overall')],
    rows: levels.map(({ level, pan }) => [
      level,
      pan?.auc,
      pan?.c_at_1,
      pan?.f1,
      pan?.f05u,
      pan?.brier,
      pan?.overall,
    ]),
  };
}

function retrievalTable({ queries, candidates, mrr, recall }: Retrieval): ReportTable {
  return {
    caption: 'Identification',
    note: `${queries} queries, each against one document of each of ${candidates} speakers.`,
    columns: figureColumns('MRR', ...recall.map(({ k }) => `recall@${k}`)),
    rows: [[mrr, ...recall.map(({ value }) => value)]],
  };
}

function comparisonTable(comparison: readonly LevelComparison[]): ReportTable {
  const hasTests = comparison.some(({ auc }) => auc.tTest);
  const pValue = (value: number | undefined): TableCell => value?.toPrecision(2);
  const cells = ({ first, second, difference, interval, ...tests }: Difference): TableCell[] => [
    first,
    second,
    { value: difference, interval },
    pValue(tests.pValue),
    ...(hasTests ? [pValue(tests.tTest?.pValue), pValue(tests.wilcoxon?.pValue)] : []),
  ];
  return {
    caption: 'Paired comparison',
    note: 'Both are measured on the same resamples. An interval that excludes 0 shows a difference.',
    columns: [
      { label: 'level' },
      { label: 'measure' },
      ...figureColumns('this', 'other', 'difference'),
      ...['p', ...(hasTests ? ['t-test p', 'Wilcoxon p'] : [])].map((label) => ({ label })),
    ],
    rows: comparison.flatMap(({ level, auc, eer, cllr }) =>
      Object.entries({ AUC: auc, EER: eer, Cllr: cllr }).flatMap(([measure, difference]) =>
        difference ? [[level, measure, ...cells(difference)]] : [],
      ),
    ),
  };
}
