// Says when a text is too short, or too unlike a model's training texts, for its calibration to hold.
import type { Model } from '@parlance/models';

type Profile = ReturnType<Model['profile']>;

/** Below this share of the training texts' 5th percentile, no decision is given. */
const FAR_TOO_SHORT = 0.25;
/** For a published encoder, which has no record of its training texts. */
const DEFAULT_MIN_WORDS = 100;
/** How many times beyond the training texts' range a length must be to count as unlike them. */
const LENGTH_FACTOR = 2;
const COVERAGE_FACTOR = 0.8;
const RARE = 0.05;

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function minimumWords(model: Model): number {
  return model.stored.training?.text.words.low ?? DEFAULT_MIN_WORDS;
}

export function isFarTooShort(model: Model, { words }: Profile): boolean {
  return words < FAR_TOO_SHORT * minimumWords(model);
}

/** `subject` starts each sentence, as in "The left text". */
export function textWarnings(model: Model, profile: Profile, subject: string): string[] {
  const usual = model.stored.training?.text;
  const warnings: string[] = [];
  if (profile.words < minimumWords(model)) {
    const norm = usual
      ? `95% of the training texts had at least ${Math.round(usual.words.low)}`
      : `style needs at least ${DEFAULT_MIN_WORDS}`;
    warnings.push(
      `is too short: it has ${profile.words} ${profile.words === 1 ? 'word' : 'words'}, and ${norm}. Add more speech by this person.`,
    );
  }
  if (!usual) return warnings.map((warning) => `${subject} ${warning}`);

  const unlike = (how: string): number => warnings.push(`is unlike the training data: ${how}`);
  if (profile.words > LENGTH_FACTOR * usual.words.high) {
    unlike(
      `it has ${profile.words} words, and 95% of the training texts had at most ${Math.round(usual.words.high)}. The ratio was calibrated on shorter texts.`,
    );
  }
  if (profile.coverage < COVERAGE_FACTOR * usual.coverage.low) {
    unlike(
      `${percent(profile.coverage)} of its words were common in training, against a usual ${percent(usual.coverage.median)}. It may be another language or genre.`,
    );
  }
  const { low, median, high } = usual.wordsPerUtterance;
  if (profile.wordsPerUtterance < low / LENGTH_FACTOR || profile.wordsPerUtterance > high * LENGTH_FACTOR) {
    unlike(
      `its utterances average ${Math.round(profile.wordsPerUtterance)} words, against a usual ${Math.round(median)}. Check that it is cut into turns in the same way.`,
    );
  }
  const marks = [
    ['cased', 'capital letters'],
    ['punctuated', 'punctuation'],
  ] as const;
  for (const has of [true, false]) {
    const odd = marks
      .filter(([key]) => profile[key] === has && (has ? usual[key] : 1 - usual[key]) < RARE)
      .map(([, name]) => name);
    if (odd.length === 0) continue;
    const contrast = has
      ? `it has ${odd.join(' and ')}, which the training texts lacked`
      : `it lacks ${odd.join(' and ')}, which the training texts had`;
    unlike(`${contrast}. Use the same kind of transcription, or run "parlance calibrate" on this kind.`);
  }
  return warnings.map((warning) => `${subject} ${warning}`);
}
