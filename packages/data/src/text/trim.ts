// What is cut from a raw transcript on its way into a corpus.
import { createHash } from 'node:crypto';
import { z } from 'zod';

export const trimmingSchema = z.strictObject({
  /** Utterances dropped from the start of every document. */
  skipUtterances: z.int().min(0),
  /** Every digit becomes 0. */
  maskDigits: z.boolean().optional(),
  /** Hashes of the scripted lines that are dropped. */
  scriptedLines: z.array(z.string()).optional(),
});

/** How raw transcripts were trimmed on their way into a corpus. A model records it and repeats it on raw text. */
export type Trimming = z.output<typeof trimmingSchema>;

export const NO_TRIMMING: Trimming = Object.freeze({ skipUtterances: 0 });

/** One trimming serves every document of a corpus, and may list thousands of lines. */
const scriptedSets = new WeakMap<string[], Set<string>>();

/** Trims a raw transcript as a corpus's documents were trimmed. */
export function trim(utterances: readonly string[], trimming: Trimming): string[] {
  let kept = utterances.slice(trimming.skipUtterances);
  if (trimming.maskDigits) kept = kept.map((utterance) => utterance.replace(/\p{Nd}/gu, '0'));
  const { scriptedLines } = trimming;
  if (!scriptedLines?.length) return kept;
  const scripted = scriptedSets.get(scriptedLines) ?? new Set(scriptedLines);
  scriptedSets.set(scriptedLines, scripted);
  return kept.filter((utterance) => !scripted.has(lineHash(utterance)));
}

/** Equal for lines with the same words, whatever their case and punctuation. */
export function lineHash(utterance: string): string {
  const letters = utterance
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '');
  return createHash('sha256').update(letters).digest('hex').slice(0, 16);
}
