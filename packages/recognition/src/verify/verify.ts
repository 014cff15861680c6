// Did the same person speak both samples? The evidence, a decision, and reasons to doubt them.
import { InputError, type TaskOptions, sum } from '@parlance/core';
import type { Model } from '@parlance/models';
import { type Recordings, joinRecordings } from './sample.js';
import { isFarTooShort, textWarnings } from './text-warnings.js';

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

/** Utterances this long are not repeated by chance. */
const COPIED_WORDS = 8;
const COPIED_SHARE = 0.2;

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
    return { subject, text, profile, size };
  });
  const [one, other] = sides;
  const { score, llr, probability } = await model.compare(one.text, other.text, {
    ...options,
    prior,
    trimmed: true,
  });
  const warnings = [
    ...sides.flatMap(({ profile, subject }) => textWarnings(model, profile, subject)),
    ...copyWarnings(one.text, other.text),
    ...calibrationWarnings(model, llr),
  ];
  for (const warning of warnings) options.onWarning?.(warning);
  return {
    ...decide(
      probability,
      threshold,
      sides.some(({ profile }) => isFarTooShort(model, profile)),
    ),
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

function decide(
  probability: number | undefined,
  threshold: number,
  tooShort: boolean,
): Pick<Verification, 'decision' | 'reason'> {
  if (probability === undefined) return { decision: 'undecided', reason: 'the model is not calibrated' };
  if (tooShort) return { decision: 'undecided', reason: 'a text is far too short to judge' };
  const lower = Number((1 - threshold).toPrecision(10));
  if (probability >= threshold)
    return { decision: 'same', reason: `the probability is at least ${threshold}` };
  if (probability <= lower) return { decision: 'different', reason: `the probability is at most ${lower}` };
  return { decision: 'undecided', reason: `the probability is between ${lower} and ${threshold}` };
}

function copyWarnings(left: readonly string[], right: readonly string[]): string[] {
  const [one, other] = [left, right].map(
    (text) => new Set(text.filter((utterance) => utterance.split(' ').length >= COPIED_WORDS)),
  );
  const shared = [...one].filter((utterance) => other.has(utterance)).length;
  const isCopy =
    left.join('\n') === right.join('\n') || shared > COPIED_SHARE * Math.min(one.size, other.size);
  return isCopy
    ? ['The two texts share whole passages, so a high score may reflect copying and not style.']
    : [];
}

function calibrationWarnings({ stored: { calibration } }: Model, llr: number | undefined): string[] {
  if (!calibration || llr === undefined) {
    return [
      'The model is not calibrated, so its score is no likelihood ratio. Run "parlance calibrate" on a corpus like these texts.',
    ];
  }
  // A ratio of R for one speaker claims that at most 1 in R different-speaker pairs looks like this.
  const [trials, kind] =
    llr > 0 ? [sum(Object.values(calibration.negatives)), 'different'] : [calibration.positives, 'same'];
  if (Math.abs(llr) <= Math.log(trials)) return [];
  return [
    `The model was calibrated on ${trials} ${kind}-speaker pairs, so a ratio beyond ${trials} to 1 is an extrapolation.`,
  ];
}
