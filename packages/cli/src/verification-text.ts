// A verification as the terminal shows it.
import { type Verification, describeVerification } from '@parlance/recognition';

const GENERAL_ADVICE =
  'The general model does not know your kind of speech. For a sharper answer, ingest 50 or more of your own ' +
  'transcripts, with or without names, and run "parlance adapt".';

/** `model` is what the user gave as --model. */
export function verificationText(result: Verification, model: string): string {
  const { headline, facts, caveat } = describeVerification(result);
  const lines = facts.map(([label, value]) => `  ${label.padEnd(18)}${value}`);
  return [headline, ...lines, caveat, ...(model === 'general' ? [GENERAL_ADVICE] : [])].join('\n');
}
