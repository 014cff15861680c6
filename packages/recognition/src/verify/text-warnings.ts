// Says when a text is too short, or too unlike a model's training texts, for a decision to rest on it.
import type { Model, TextStatistics } from '@parlance/models';
import { MIN_WORDS, measureLayout } from '@parlance/models/internal';

type Profile = ReturnType<Model['profile']>;

/** What style needs, unless a calibration has shown that fewer words will do. */
const USUAL_MIN_WORDS = 100;
/** A text counts as unlike the training data this far beyond the novelty at which a log ratio is halved. */
const NOVELTY_MARGIN = 1.5;
/** How many times beyond the training texts' range a length must be to count as unlike them. */
const LENGTH_FACTOR = 2;
const LINE_FACTOR = 1.25;
const COVERAGE_FACTOR = 0.8;
const RARE = 0.05;
/** The lengths of turns and sentences vary by more than this share of their mean. Those of subtitle cues do not. */
const EVEN_LINES = 0.35;
const LINES_TO_JUDGE = 10;
const VARIED_TRAINING_LINES = 1.5;

const percent = (share: number): string => `${Math.round(100 * share)}%`;

/** `text` is trimmed. `subject` starts each sentence, as in "The left text". */
export function textWarnings(model: Model, text: readonly string[], subject: string): string[] {
  const { calibration, training } = model.stored;
  const profile = model.profile(text, { trimmed: true });
  const least = minimumWords(model);
  const words = `${profile.words} ${profile.words === 1 ? 'word' : 'words'}`;
  const short = `is too short: it has ${words}, and this model needs ${least}. Add more speech by this person.`;
  const differences = calibration?.conditions
    ? noveltyDifferences(model, text, calibration.conditions.doubt.same + NOVELTY_MARGIN)
    : training
      ? profileDifferences(profile, model.prepareText(text, { trimmed: true }).utterances, training.text)
      : [];
  return [
    ...(isTooShort(model, text) ? [short] : []),
    ...differences.map((how) => `is unlike the training data: ${how}`),
  ].map((warning) => `${subject} ${warning}`);
}

export function isTooShort(model: Model, text: readonly string[]): boolean {
  return model.profile(text, { trimmed: true }).words < minimumWords(model);
}

/** A ratio that takes account of length holds for short texts too. Any other holds only for the usual lengths. */
function minimumWords({ stored: { calibration, training } }: Model): number {
  const usual = Math.round(training?.text.words.low ?? USUAL_MIN_WORDS);
  return calibration?.conditions
    ? Math.max(Math.min(usual, USUAL_MIN_WORDS), 2 * MIN_WORDS)
    : Math.max(usual, USUAL_MIN_WORDS);
}

function noveltyDifferences(model: Model, text: readonly string[], limit: number): string[] {
  const { wording, layout } = model.noveltyOf(text, { trimmed: true });
  const differences = [];
  if (wording > limit) {
    differences.push(
      'its words are not those of one speaker of that kind. It may be another language or kind of speech, several ' +
        'people, or a transcript that treats fillers, contractions or repeats in another way. To fit the model to your own transcripts, run "parlance adapt".',
    );
  }
  if (layout > limit) {
    differences.push(
      'its lines, capitals or punctuation are laid out in another way, and this model is swayed by them. ' +
        'The stylometric and speech recipes take any layout.',
    );
  }
  return differences;
}

/** For a model of format 1, which has only these few statistics of its training texts. */
function profileDifferences(profile: Profile, lines: readonly string[], usual: TextStatistics): string[] {
  const differences: string[] = [];
  if (profile.words > LENGTH_FACTOR * usual.words.high) {
    differences.push(
      `it has ${profile.words} words, and 95% of the training texts had at most ${Math.round(usual.words.high)}. The ratio was calibrated on shorter texts.`,
    );
  }
  if (profile.coverage < COVERAGE_FACTOR * usual.coverage.low) {
    differences.push(
      `${percent(profile.coverage)} of its words were common in training, against a usual ${percent(usual.coverage.median)}. It may be another language or genre.`,
    );
  }
  const { low, median, high } = usual.wordsPerUtterance;
  const recut = 'Check that it is cut into turns in the same way.';
  if (profile.wordsPerUtterance < low / LINE_FACTOR || profile.wordsPerUtterance > high * LINE_FACTOR) {
    differences.push(
      `its utterances average ${Math.round(profile.wordsPerUtterance)} words, against a usual ${Math.round(median)}. ${recut}`,
    );
  } else if (
    high > VARIED_TRAINING_LINES * low &&
    lines.length >= LINES_TO_JUDGE &&
    measureLayout(lines, profile.words).lineSpread < EVEN_LINES
  ) {
    differences.push(`its lines are all about one length, as subtitles are. ${recut}`);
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
    differences.push(
      `${contrast}. Use the same kind of transcription, or run "parlance calibrate" on this kind.`,
    );
  }
  return differences;
}
