// Line breaks, case and punctuation are the transcriber's. The same words in another layout should get the same answer.
import type { TaskOptions } from '@parlance/core';
import { type Corpus, LAYOUTS, type Layout, type Trial, relayout } from '@parlance/data';
import { type LevelName, type LevelResult, evaluateScores } from '@parlance/eval';
import { hasBothClasses, measurableLevels } from '@parlance/eval/internal';
import type { Model } from '@parlance/models';
import { type Embedded, embedDocuments, rowsOfTrials, scoreEmbedded } from '@parlance/models/internal';
import { affordableTrials, embedRewritten } from '../scoring/rewritten.js';

export type LayoutFigures = Pick<LevelResult, 'auc' | 'cllr' | 'falseMatchRate'>;

export interface LayoutControl {
  /** The easiest level that the trials have. */
  level: LevelName;
  positives: number;
  negatives: number;
  original: LayoutFigures;
  /** With both texts of each trial laid out anew, and with only the right one. */
  layouts: { layout: Layout; both: LayoutFigures; one: LayoutFigures }[];
}

export async function layoutControl(
  model: Model,
  corpus: Corpus,
  labelled: readonly Trial[],
  options: TaskOptions & { seed?: number },
): Promise<LayoutControl | undefined> {
  const [[level, own]] = measurableLevels(labelled);
  const trials = affordableTrials(own, options.seed);
  if (!hasBothClasses([level, trials])) return undefined;
  const rows = rowsOfTrials(corpus, trials);
  const measure = async (left: Embedded, right: Embedded): Promise<LayoutFigures> => {
    const scored = await scoreEmbedded(model, corpus, trials, [left, right], options);
    const [{ auc, cllr, falseMatchRate }] = evaluateScores(scored, { resamples: 0 }).levels;
    return { auc, cllr, falseMatchRate };
  };
  const original = await embedDocuments(model, corpus, rows, options);
  const layouts: LayoutControl['layouts'] = [];
  for (const layout of LAYOUTS) {
    const rewrite = (lines: readonly string[]): string[] => relayout(lines, layout);
    const changed = await embedRewritten(model, corpus, rows, rewrite, `embedding as ${layout}`, options);
    layouts.push({ layout, both: await measure(changed, changed), one: await measure(original, changed) });
  }
  const positives = trials.filter(({ same }) => same).length;
  const negatives = trials.length - positives;
  return { level, positives, negatives, original: await measure(original, original), layouts };
}
