// Fits a model's lines: a counting model that reads them and where they usually break on train, and their say on dev.
import { normalise } from '@parlance/data';
import type { StoredModel } from '@parlance/models';
import { type LineWeighing, type StoredLines, lineShift } from '@parlance/models/internal';
import { type Evidence, type Scores, compareEvidence } from '../calibration/evidence.js';
import { fitBreaks } from '../calibration/fit-breaks.js';
import { observed } from '../calibration/fit-calibration.js';
import { fitLikelihoodRatio } from '../calibration/linear-fit.js';
import type { FitContext } from '../data/context.js';
import { normalised } from '../data/corpus-views.js';
import { fitCounting } from './counting-model.js';
import { LINE_READER, type LineReading, openLineReader } from './line-reader.js';

// These were chosen on the dev splits of seven kinds of English speech.
const SHARE = { least: 0.1, most: 0.7 };
/** The most that the lines add to a log ratio, or take from it. */
const MOST_NATS = 1.5;

/** The lines for `model`, whose dev `scores` are given, and what they add to those. Undefined if that is nothing. */
export async function fitLines(
  { model, scores }: { model: StoredModel; scores: Scores },
  context: FitContext & { evidence: Evidence },
): Promise<{ lines: StoredLines; added: Scores } | undefined> {
  const { evidence } = context;
  const corpus = normalised(context.corpus, model.normalisation);
  const breaks = await fitBreaks(corpus, context);
  if (!breaks) return undefined;
  const unweighed = { breaks, model: await fitCounting({ ...context, corpus }, LINE_READER) };
  const reader = await openLineReader(unweighed, context);
  const pairs = await compareEvidence(evidence, context, {
    ...reader,
    prepare: (texts) =>
      reader.prepare(texts.map(({ utterances }) => normalise(utterances, model.normalisation))),
  });
  const each = (of: (pair: LineReading, main: number) => number): Scores => ({
    trials: pairs.trials.map((pair, index) => of(pair, scores.trials[index])),
    probes: pairs.probes.map((pair, index) => of(pair, scores.probes[index])),
  });

  const weighing = weighLines(
    evidence,
    scores,
    each(({ read }) => read),
  );
  if (!weighing) return undefined;
  const added = each(({ usual, read }, main) => usual * lineShift(weighing, main, read));
  return { lines: { ...unweighed, weighing }, added };
}

function weighLines(evidence: Evidence, main: Scores, read: Scores): LineWeighing | undefined {
  const fit = (...systems: Scores[]): { weights: number[]; bias: number } =>
    fitLikelihoodRatio(observed(evidence, systems), 0.5);
  const [ofMain, ofRead, together] = [fit(main), fit(read), fit(main, read)];
  const [[mainSlope], [readSlope]] = [ofMain.weights, ofRead.weights];
  if (!(mainSlope > 0 && readSlope > 0)) return undefined;
  const [mainPart, readPart] = [together.weights[0] / mainSlope, together.weights[1] / readSlope];
  const share = Math.min(readPart / (mainPart + readPart), SHARE.most);
  if (!(share >= SHARE.least)) return undefined;
  return {
    scale: readSlope / mainSlope,
    offset: (ofRead.bias - ofMain.bias) / mainSlope,
    share,
    most: MOST_NATS / mainSlope,
  };
}
