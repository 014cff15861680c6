// The PAN pipeline's report.
import { mean, sigmoid } from '@parlance/core';
import { SPLITS, type ScoredTrial, type Trial } from '@parlance/data';
import {
  type PanEdition,
  type PanMeasures,
  type ReportTable,
  detChart,
  distributionChart,
  evaluateScores,
  panMeasures,
  rocChart,
} from '@parlance/eval';
import { type GridCell, describeStatistics, gridTables } from '../report/grid-tables.js';
import { type ModelRow, modelBlocks } from '../report/model-blocks.js';
import type { Section } from '../report/outline.js';
import type { PanConfig } from './config.js';
import { PAIR_SETS, type PairSetName, type PanData } from './prepare.js';

/** `value` is the answer: in [0, 1], and exactly 0.5 for none. */
export type Answered = ScoredTrial & { value: number };

export type Submission = ModelRow & { name: string } & Record<PairSetName, Answered[]>;

const MEASURES = { auc: 'AUC', c_at_1: 'c@1', f05u: 'F0.5u', f1: 'F1', brier: 'Brier', overall: 'Overall' };
const SPLIT_KINDS = {
  closed: 'Closed set: dev and held-out pairs hold other texts by the authors of the training split.',
  open: 'Open set: no author and no fandom is in two splits.',
  speakers: 'No author is in two splits; fandoms may be.',
};

export function isLabelled(pairs: readonly Trial[]): boolean {
  return pairs.every(({ same }) => same !== undefined) && new Set(pairs.map(({ same }) => same)).size === 2;
}

export function measuresOf(pairs: readonly Answered[], edition: PanEdition): PanMeasures {
  return panMeasures(
    pairs.map(({ value }) => value),
    pairs.map(({ same }) => same === true),
    edition,
  );
}

export async function panSections(
  config: PanConfig,
  data: PanData,
  submissions: readonly Submission[],
  chosen: Submission,
): Promise<Section[]> {
  const sets = PAIR_SETS.filter((set) => isLabelled(data[set].pairs)).reverse();
  const statistics = { ...config.statistics, seed: config.seed };
  // The official pairs have no level, and the drawn ones all have the same.
  const unlevelled = (pairs: readonly Answered[]): ScoredTrial[] =>
    pairs.map((pair) => ({ ...pair, level: undefined }));
  const cells = new Map<Answered[], GridCell>();
  for (const pairs of submissions.flatMap((submission) => sets.map((set) => submission[set]))) {
    const trials = unlevelled(pairs);
    cells.set(pairs, { trials, result: evaluateScores(trials, statistics).levels[0] });
  }
  const [main] = sets;
  const series = submissions.map((submission) => ({
    series: submission.label,
    trials: unlevelled(submission[main]),
  }));
  const drawn =
    config.split.pairs === 'hard'
      ? ' Each drawn pair is one author in two fandoms, or two authors in one fandom.'
      : '';
  return [
    {
      title: 'Set-up',
      introduction: SPLIT_KINDS[config.split.kind] + drawn,
      blocks: [{ name: 'splits', table: splitTable(data) }, ...(await modelBlocks(submissions))],
    },
    {
      title: "PAN's measures",
      introduction:
        `As defined in ${config.edition}. Each model's non-answers were tuned on the dev pairs, so its dev figures are optimistic. ` +
        `answers.jsonl holds the answers of ${chosen.label}, which is the best on dev.`,
      blocks: sets.map((set) => ({
        name: `pan-${set}`,
        table: measureTable(submissions, set, config.edition),
      })),
    },
    {
      title: 'Scores',
      introduction: `The scores before any become non-answers. ${describeStatistics(statistics)}`,
      blocks: [
        ...gridTables(
          {
            name: 'scores',
            caption: 'Scores',
            rows: submissions,
            columns: sets.map((label) => ({ label })),
            cellAt: (submission, { label }) => cells.get(submission[label]),
          },
          statistics,
        ),
        { name: 'roc', caption: `ROC curves, ${main} pairs`, chart: rocChart(series) },
        { name: 'det', caption: `DET curves, ${main} pairs`, chart: detChart(series) },
        { name: 'scores', caption: `Score distributions, ${main} pairs`, chart: distributionChart(series) },
      ],
    },
  ];
}

function splitTable(data: PanData): ReportTable {
  const rows = SPLITS.map((split) => {
    const { corpus, pairs } = data[split === 'test' ? 'test' : 'dev'];
    const entries =
      corpus === data.dev.corpus ? corpus.entries.filter((entry) => entry.split === split) : corpus.entries;
    const distinct = (label: 'speaker' | 'topic'): number | undefined =>
      new Set(entries.flatMap((entry) => entry[label] ?? [])).size || undefined;
    return [
      split,
      entries.length,
      distinct('speaker'),
      distinct('topic'),
      split === 'train' ? undefined : pairs.length,
    ];
  });
  return {
    caption: 'Splits',
    columns: ['Split', 'Texts', 'Authors', 'Fandoms', 'Pairs'].map((label) => ({ label })),
    rows,
  };
}

function measureTable(
  submissions: readonly Submission[],
  set: PairSetName,
  edition: PanEdition,
): ReportTable {
  const keys = (Object.keys(MEASURES) as (keyof PanMeasures)[]).filter(
    (key) => key !== 'brier' || edition > 2020,
  );
  const policies = {
    'With non-answers': (pair: Answered) => pair,
    'Answering every pair': (pair: Answered) => ({ ...pair, value: sigmoid(pair.llr!) }),
  };
  const rows = Object.entries(policies).flatMap(([group, answer]) =>
    submissions.map((submission) => {
      const pairs = submission[set].map(answer);
      const measures = measuresOf(pairs, edition);
      const unanswered = 100 * mean(pairs.map(({ value }) => Number(value === 0.5)));
      return { group, cells: [submission.label, ...keys.map((key) => measures[key]), unanswered] };
    }),
  );
  const columns = [
    { label: 'Model' },
    ...keys.map((key) => ({ label: MEASURES[key], best: 'highest' }) as const),
    { label: 'Unanswered (%)', digits: 1 },
  ];
  return { caption: `The ${set} pairs`, columns, rows };
}
