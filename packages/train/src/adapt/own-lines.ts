// The lines of a model that is adapted with a few labelled speakers.
import type { TaskOptions } from '@parlance/core';
import { type Document, memoryCorpus } from '@parlance/data';
import { type LineWeighing, lineShift } from '@parlance/models/internal';
import { fitBreaks } from '../calibration/fit-breaks.js';
import { LINE_READER, type LineReading, type UnweighedLines } from '../fit/line-reader.js';
import { fitOwnHabits } from './own-habits.js';
import { strangersBell } from './separation.js';

/** A few speakers cannot show what the lines are worth, so this was chosen on the dev splits of seven corpora. */
const SHARE = 0.5;
/** In strangers' standard deviations, each of which is worth about 1 in a log ratio. */
const MOST = 1.3;

export async function fitOwnLines(
  documents: readonly Document[],
  speakers: number,
  options: TaskOptions,
): Promise<UnweighedLines | undefined> {
  const corpus = memoryCorpus(documents.map((document) => ({ ...document, split: 'train' })));
  const breaks = await fitBreaks(corpus, options);
  return breaks && { breaks, model: await fitOwnHabits(documents, speakers, options, LINE_READER) };
}

/** Gives the reader's scores of strangers the centre and the spread that the model's own have. */
export function weighOwnLines(
  strangers: readonly { main: number; lines?: LineReading }[],
): LineWeighing | undefined {
  if (!strangers.every(({ lines }) => lines)) return undefined;
  const main = strangersBell(strangers.map((pair) => pair.main));
  const read = strangersBell(strangers.map(({ lines }) => lines!.read));
  if (!(main.spread > 0 && read.spread > 0)) return undefined;
  const scale = main.spread / read.spread;
  return { scale, offset: main.centre - scale * read.centre, share: SHARE, most: MOST * main.spread };
}

/** A pair's `main` score, with what its lines add if they have a say. */
export function shifted(
  main: number,
  lines: LineReading | undefined,
  weighing: LineWeighing | undefined,
): number {
  return lines && weighing ? main + lines.usual * lineShift(weighing, main, lines.read) : main;
}
