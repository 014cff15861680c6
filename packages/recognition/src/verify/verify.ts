// Did the same person speak both samples? The evidence, a decision, and reasons to doubt them.
import { InputError, type TaskOptions, sigmoid, sum } from '@parlance/core';
import { spokenWords } from '@parlance/data';
import type { Model } from '@parlance/models';
import { sharedPassages, withinTested } from '@parlance/models/internal';
import { type Recordings, joinRecordings } from './sample.js';
import { isTooShort, textWarnings } from './text-warnings.js';

/** The prior and the threshold of a decision. */
export interface VerifyOptions extends TaskOptions {
  /** The probability of one speaker before the transcripts are read. By default, the calibration's. */
  prior?: number;
  /** The probability that "same" or "different" must reach: 0.9 by default. */
  threshold?: number;
}

export interface SampleSize {
  recordings: number;
  /** After trimming and normalisation. */
  utterances: number;
  words: number;
}

/** The decision on two samples, and the evidence for it. */
export interface Verification {
  decision: 'same' | 'different' | 'undecided';
  /** Why that is the decision. */
  reason: string;
  score: number;
  /** These four need a calibrated model. `llr` is the natural logarithm of `likelihoodRatio`. */
  llr?: number;
  likelihoodRatio?: number;
  prior?: number;
  probability?: number;
  threshold: number;
  left: SampleSize;
  right: SampleSize;
  warnings: string[];
}

/** With this much shared word for word, little is left of a ratio for one speaker. */
const COPIED_SHARE = 0.03;
/** However long the other text is. */
const COPIED_OF_SHORTER = 0.2;

/**
 * @example
 * const monday = await readRecordings(['monday.vtt'], { speakers: ['Chair'] });
 * const { decision, likelihoodRatio, warnings } = await verify(model, monday, [['well i mean', 'you know']]);
 */
export async function verify(
  model: Model,
  left: Recordings,
  right: Recordings,
  options: VerifyOptions = {},
): Promise<Verification> {
  const { threshold = 0.9, prior = model.stored.calibration?.prior } = options;
  if (!(threshold >= 0.5 && threshold < 1)) {
    throw new InputError(`The threshold must be at least 0.5 and below 1, such as 0.9, not ${threshold}.`);
  }
  const sides = Object.entries({ left, right }).map(([side, recordings]) => {
    const subject = `The ${side} text`;
    const text = joinRecordings(model, recordings, subject);
    const profile = model.profile(text, { trimmed: true });
    const size = { recordings: recordings.length, utterances: profile.utterances, words: profile.words };
    return { subject, text, size, condition: model.conditionOf(text, { trimmed: true }) };
  });
  const [one, other] = sides;
  const { score, llr, probability } = await model.compare(one.text, other.text, {
    ...options,
    prior,
    trimmed: true,
  });
  const aboutTexts = sides.flatMap(({ text, subject }) => textWarnings(model, text, subject));
  const shared = sharedPassages([one.condition, other.condition]);
  const isCopied = shared.isCopy || shared.share > COPIED_SHARE || shared.ofShorter > COPIED_OF_SHORTER;
  const tested = llr === undefined ? undefined : withinTrials(model, llr);
  const warnings = [
    ...aboutTexts,
    ...(isCopied
      ? [
          'The two texts share whole passages, so a high score may reflect copying and not style. ' +
            'Remove any script, quotation or line that a recogniser repeated.',
        ]
      : []),
    ...sides.flatMap(({ text, subject }) => unreadWarnings(model, text, subject)),
    ...calibrationWarnings(llr, tested),
  ];
  for (const warning of warnings) options.onWarning?.(warning);

  let obstacle: string | undefined;
  if (tested === undefined) obstacle = 'the model is not calibrated';
  else if (sides.some(({ text }) => isTooShort(model, text))) obstacle = 'a text is too short to judge';
  else if (aboutTexts.length > 0) obstacle = 'a text is unlike those that the model was tested on';
  else if (isCopied) obstacle = 'the texts share whole passages';
  else if (tested !== llr) {
    const supported = sigmoid(tested + Math.log(prior! / (1 - prior!)));
    if (decide(supported, threshold).decision !== decide(probability!, threshold).decision) {
      obstacle = 'the calibration had too few trials to support so large a ratio';
    }
  }
  return {
    ...(obstacle ? { decision: 'undecided', reason: obstacle } : decide(probability!, threshold)),
    score,
    ...(llr !== undefined && {
      llr,
      likelihoodRatio: Math.min(Math.exp(llr), Number.MAX_VALUE),
      prior,
      probability,
    }),
    threshold,
    left: one.size,
    right: other.size,
    warnings,
  };
}

function decide(probability: number, threshold: number): Pick<Verification, 'decision' | 'reason'> {
  const lower = Number((1 - threshold).toPrecision(10));
  if (probability >= threshold)
    return { decision: 'same', reason: `the probability is at least ${threshold}` };
  if (probability <= lower) return { decision: 'different', reason: `the probability is at most ${lower}` };
  return { decision: 'undecided', reason: `the probability is between ${lower} and ${threshold}` };
}

function unreadWarnings(model: Model, text: readonly string[], subject: string): string[] {
  const unread = model.unreadWords(text, { trimmed: true });
  if (unread === 0) return [];
  const [some, all] = [unread, spokenWords(text).length].map((count) => count.toLocaleString('en'));
  return [`${subject} is longer than this model reads: about ${some} of its ${all} words went unread.`];
}

/** Only a model of format 1 gives ratios that its calibration trials could not have contradicted. */
function withinTrials({ stored }: Model, llr: number): number {
  const { positives, negatives } = stored.calibration!;
  return withinTested(llr, positives, sum(Object.values(negatives)));
}

function calibrationWarnings(llr: number | undefined, tested: number | undefined): string[] {
  if (tested === undefined) {
    return [
      'The model is not calibrated, so its score is no likelihood ratio. Run "parlance calibrate" on a corpus like these texts.',
    ];
  }
  if (tested === llr) return [];
  const [trials, kind] = [Math.round(Math.exp(Math.abs(tested))), llr! > 0 ? 'different' : 'same'];
  return [
    `The model was calibrated on ${trials} ${kind}-speaker pairs, so a ratio beyond ${trials} to 1 is an extrapolation.`,
  ];
}
