// An evaluation as tables, the same in the terminal and on the page.
import type {
  Difference,
  DomainResult,
  Evaluation,
  LevelComparison,
  LevelResult,
  ReportTable,
  TableCell,
  TableColumn,
} from '@parlance/eval';
import type { OpenSetResult } from '@parlance/recognition';
import { openSetTable } from '@parlance/recognition/internal';
import {
  FALSE_MATCHES,
  FALSE_MATCHES_NOTE,
  figureColumns,
  percent,
  percentCell,
  withInterval,
} from '../scoring/cells.js';
import type { LengthResult } from './lengths.js';
import type { Retrieval } from './retrieval.js';

/** What was measured, from a model or from its scores alone. */
export interface EvaluationFigures extends Evaluation {
  medianWords?: number;
  lengths?: LengthResult[];
  retrieval?: Retrieval;
  openSet?: OpenSetResult;
  comparison?: LevelComparison[];
}

/** For `tableToMarkdown`, `tableToHtml` and the like. */
export function evaluationTables(figures: EvaluationFigures): ReportTable[] {
  const { levels, domains, lengths, settings, retrieval, openSet, comparison } = figures;
  return [
    discriminationTable(figures),
    ...(levels.some(({ calibrationError }) => calibrationError) ? [calibrationTable(levels)] : []),
    ...(domains ? [domainTable(domains)] : []),
    ...(lengths ? [lengthTable(lengths)] : []),
    ...(levels.some(({ pan }) => pan) ? [panTable(levels, settings.edition)] : []),
    ...(retrieval ? [retrievalTable(retrieval)] : []),
    ...(openSet ? [openSetTable(openSet)] : []),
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
    note:
      'Lower is better. Cllr is 1 for a model that says nothing; its excess over min Cllr is lost to calibration. ' +
      FALSE_MATCHES_NOTE,
    columns: [{ label: 'level' }, ...figureColumns('Cllr', 'min Cllr', 'ECE', 'MCE'), FALSE_MATCHES],
    rows: levels.map(({ level, cllr, cllrInterval, minCllr, calibrationError, falseMatchRate }) => [
      level,
      withInterval(cllr, cllrInterval),
      minCllr,
      calibrationError?.expected,
      calibrationError?.maximum,
      percentCell(falseMatchRate),
    ]),
  };
}

function domainTable(domains: readonly DomainResult[]): ReportTable {
  return {
    caption: 'By domain',
    ...partsTable(
      'domain',
      domains.map(({ domain, levels }) => [domain, levels]),
    ),
  };
}

function lengthTable(lengths: readonly LengthResult[]): ReportTable {
  const short = lengths.filter(({ shorter }) => shorter >= 0.005);
  const shares = short.map(({ words, shorter }) => `${percent(shorter)} at ${words}`).join(', ');
  return {
    caption: 'By length',
    note: `Each text is cut to its first words.${shares && ` Some were shorter already: ${shares}.`}`,
    ...partsTable(
      'words',
      lengths.map(({ words, levels }) => [words, levels]),
    ),
  };
}

function partsTable(
  label: string,
  parts: [string | number, LevelResult[]][],
): Pick<ReportTable, 'columns' | 'rows'> {
  const isCalibrated = parts.some(([, levels]) => levels.some(({ cllr }) => cllr !== undefined));
  const columns: TableColumn[] = [
    ...[label, 'level', 'same', 'different'].map((name) => ({ label: name })),
    ...figureColumns('AUC', 'EER'),
    ...(isCalibrated ? [...figureColumns('Cllr'), FALSE_MATCHES] : []),
  ];
  const rows = parts.flatMap(([name, levels]) =>
    levels.map((result) =>
      [
        ...[name, result.level, result.positives, result.negatives],
        withInterval(result.auc, result.aucInterval),
        result.eer,
        withInterval(result.cllr, result.cllrInterval),
        percentCell(result.falseMatchRate),
      ].slice(0, columns.length),
    ),
  );
  return { columns, rows };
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
