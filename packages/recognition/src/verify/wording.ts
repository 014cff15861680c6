// A verification in words, the same in the terminal and on the page.
import type { SampleSize, Verification } from './verify.js';

const HEADLINES = { same: 'Same speaker', different: 'Different speakers', undecided: 'Undecided' };

export interface VerificationText {
  headline: string;
  /** Pairs of a label and its value. */
  facts: [string, string][];
  caveat: string;
}

/** Puts a verification into plain sentences. */
export function describeVerification(result: Verification): VerificationText {
  const { decision, reason, score, llr, prior, probability } = result;
  const evidence: [string, string][] =
    llr === undefined || probability === undefined
      ? [['Score', `${score.toFixed(4)} (higher means more alike)`]]
      : [
          ['Likelihood ratio', `${describeRatio(llr)} (log ratio ${llr.toFixed(2)})`],
          [
            'Probability',
            `${describeProbability(probability)} that it is one speaker, given a prior of ${prior}`,
          ],
        ];
  return {
    headline: `${HEADLINES[decision]}: ${reason}.`,
    facts: [...evidence, ['Left', describeSize(result.left)], ['Right', describeSize(result.right)]],
    caveat: 'This is a statistical estimate, not forensic evidence.',
  };
}

function describeRatio(llr: number): string {
  const odds = Math.exp(Math.abs(llr));
  const size = odds > 1e9 ? 'over a billion' : odds.toLocaleString('en', { maximumSignificantDigits: 2 });
  if (size === '1') return '1 to 1, which says nothing either way';
  return `${size} to 1 for ${llr >= 0 ? 'one speaker' : 'two speakers'}`;
}

function describeProbability(probability: number): string {
  if (probability > 0.999) return 'above 0.999';
  return probability < 0.001 ? 'below 0.001' : probability.toFixed(3);
}

function describeSize({ words, utterances, recordings }: SampleSize): string {
  const counted = (count: number, noun: string): string =>
    `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
  return `${counted(words, 'word')} in ${counted(utterances, 'utterance')} from ${counted(recordings, 'recording')}`;
}
