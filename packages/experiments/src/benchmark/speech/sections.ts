// The report's set-up, and the paper's experiments 1 to 5.
import type { Level } from '@parlance/data';
import { compareScores, detChart, distributionChart, lineChart, matrixChart, rocChart } from '@parlance/eval';
import { type Heading, describeStatistics, gridTables } from '../report/grid-tables.js';
import { type ModelRow, modelBlocks } from '../report/model-blocks.js';
import type { Block, Section } from '../report/outline.js';
import { tuningLevels } from './conditions.js';
import type { NounOverlap } from './noun-overlap.js';
import { type ModelHeading, type Study, USES, modelsIn, stylesOf } from './study.js';

export async function setUpSection(
  study: Study,
  models: readonly ModelRow[],
  overlaps: readonly NounOverlap[],
): Promise<Section> {
  const { corpora, trials, levels } = study.data;
  const [corpus] = corpora.values();
  const rows = levels.map((level) => {
    const own = trials.test.filter((trial) => trial.level === level);
    const positives = own.filter(({ same }) => same).length;
    const speakers = own.flatMap(({ left, right }) =>
      [left, right].map((id) => corpus.entries[corpus.rowOf(id)!].speaker),
    );
    const overlap = overlaps.find((found) => found.level === level);
    const training = trials.train.filter((trial) => trial.level === level).length;
    const counts = [positives, own.length - positives, new Set(speakers).size, training];
    return [level, ...counts, ...(overlap ? [overlap.positive, overlap.negative] : [])];
  });
  const columns = [
    { label: 'Level' },
    ...['same', 'different', 'speakers'].map((label) => ({ label, group: 'Test trials' })),
    { label: 'Training trials' },
    ...(overlaps.length > 0 ? ['same', 'different'] : []).map((label) => ({
      label,
      group: 'Noun overlap (%)',
      digits: 1,
    })),
  ];
  return {
    title: 'Set-up',
    introduction:
      'A base trial ignores topic. In a hard trial, one speaker talks about two topics, or two speakers about one. ' +
      `In a harder trial, the two speakers are in the same conversation. ${describeStatistics(study.results.statistics)}`,
    blocks: [{ name: 'trials', table: { caption: 'Trials', columns, rows } }, ...(await modelBlocks(models))],
  };
}

export function outOfTheBoxSection(study: Study): Section {
  const { results } = study;
  const [rows, columns] = [modelsIn(study, 'out-of-the-box'), styleColumns(study)];
  const tables = gridTables(
    {
      name: 'out-of-the-box',
      caption: 'Out of the box',
      rows,
      columns,
      cellAt: ({ model }, { style, level }) => results.cell(model, { style }, level),
    },
    results.statistics,
  );
  const measured = rows.filter(({ model }) => results.trials(model, { style: columns[0].style }).length > 0);
  const points = measured.flatMap(({ model, label }) =>
    columns.map(({ style, level, group }) => {
      const { auc, aucInterval } = results.cell(model, { style }, level)!.result;
      return {
        series: label,
        panel: group,
        x: level,
        y: auc,
        low: aucInterval?.low,
        high: aucInterval?.high,
      };
    }),
  );
  const byLevel = lineChart(points, { x: { title: 'Level' }, y: { title: 'AUC' }, height: 260 });
  const figures = (): Block[] => [
    ...styleEffect(study, measured),
    { name: 'topic-control', caption: 'AUC as topic is controlled', chart: byLevel },
    ...curves(study, measured),
  ];
  return {
    title: '1–3. Out of the box, style and topic',
    introduction:
      'Each model scores the test trials with its own scorer. Every transcription style has the same trials. ' +
      'An AUC below 0.5 means that two speakers on one topic look more alike to the model than one speaker on two.',
    blocks: measured.length > 0 ? [...tables, ...figures()] : [],
  };
}

export function fineTuningSection(study: Study): Section {
  const { data, results } = study;
  const rows = modelsIn(study, 'fine-tuning');
  const columns = tuningLevels(data).flatMap((tunedOn) =>
    data.levels.map((level) => ({ label: level, group: `Trained on ${tunedOn}`, tunedOn, level })),
  );
  const blocks = stylesOf(study).flatMap(({ style, label }): Block[] => {
    const cellAt = (
      { model }: ModelHeading,
      { tunedOn, level }: (typeof columns)[number],
    ): ReturnType<typeof results.cell> => results.cell(model, { style, tunedOn }, level);
    const name = `fine-tuning-${style}`;
    const cells = rows.flatMap((row) =>
      columns.flatMap((column) => {
        const value = cellAt(row, column)?.result.auc;
        return value === undefined ? [] : { panel: row.label, x: column.level, y: column.tunedOn, value };
      }),
    );
    if (cells.length === 0) return [];
    return [
      ...gridTables({ name, caption: `Fine-tuned, ${label}`, rows, columns, cellAt }, results.statistics),
      {
        name,
        caption: `The fine-tuning matrix, ${label}`,
        chart: matrixChart(cells, { x: 'Evaluated on', y: 'Trained on' }),
      },
    ];
  });
  return {
    title: '4. Fine-tuning',
    introduction:
      'A small network is fitted to the two frozen vectors of each training trial of one level, and tested on every level. ' +
      'On hard and harder it can succeed by learning that a shared topic means two speakers: its base column shows whether it did.',
    blocks,
  };
}

export function preTrainingSection(study: Study): Section {
  const { results } = study;
  const rows = USES.flatMap(({ use, tunedFor }) =>
    modelsIn(study, 'pre-training').map((row) => ({ ...row, group: use, tunedFor })),
  );
  return {
    title: '5. Pre-training',
    introduction:
      'Encoders that were trained on the transcripts of the training split, beside those that were trained on writing.',
    blocks: gridTables(
      {
        name: 'pre-training',
        caption: 'Pre-training',
        rows,
        columns: styleColumns(study),
        cellAt: ({ model, tunedFor }, { style, level }) =>
          results.cell(model, { style, tunedOn: tunedFor(level) }, level),
      },
      results.statistics,
    ),
  };
}

function styleColumns(study: Study): (Heading & { style: string; level: Level })[] {
  return stylesOf(study).flatMap(({ style, label }) =>
    study.data.levels.map((level) => ({ label: level, group: label, style, level })),
  );
}

/** Each style against the first, on the same resamples. */
function styleEffect(study: Study, models: readonly ModelHeading[]): Block[] {
  const { results, data } = study;
  const [first, ...others] = stylesOf(study);
  if (others.length === 0) return [];
  const columns = others.flatMap(({ label }) =>
    data.levels.map((level) => ({ label: level, group: `${label} − ${first.label}`, digits: 3 })),
  );
  const rows = models.map(({ model, label }) => [
    label,
    ...others.flatMap(({ style }) =>
      compareScores(
        results.trials(model, { style }),
        results.trials(model, { style: first.style }),
        results.statistics,
      ).map(({ auc }) => ({ value: auc.difference, interval: auc.interval })),
    ),
  ]);
  const caption = 'The effect of transcription style: differences in AUC';
  return [{ name: 'style-effect', table: { caption, columns: [{ label: 'Model' }, ...columns], rows } }];
}

function curves(study: Study, models: readonly ModelHeading[]): Block[] {
  return stylesOf(study).flatMap(({ style, label }, index) => {
    const series = models.map((row) => ({
      series: row.label,
      trials: study.results.trials(row.model, { style }),
    }));
    const folded = index > 0;
    return [
      { name: `roc-${style}`, folded, caption: `ROC curves, ${label}`, chart: rocChart(series) },
      { name: `det-${style}`, folded, caption: `DET curves, ${label}`, chart: detChart(series) },
      {
        name: `scores-${style}`,
        folded,
        caption: `Score distributions, ${label}`,
        chart: distributionChart(series),
      },
    ];
  });
}
