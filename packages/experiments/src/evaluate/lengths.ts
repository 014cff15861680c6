// How much speech does the model need? The same trials, with every text cut to its first words.
import { InputError } from '@parlance/core';
import { type Corpus, type Trial, cropWords } from '@parlance/data';
import { type EvaluationOptions, type LevelResult, evaluateScores } from '@parlance/eval';
import type { Model } from '@parlance/models';
import { rowsOfTrials, scoreEmbedded } from '@parlance/models/internal';
import { embedRewritten } from '../scoring/rewritten.js';

const MAX_LENGTHS = 20;

/** The figures with every text cut to its first `words`. */
export interface LengthResult {
  words: number;
  /** The share of the texts that had fewer words to begin with, and were left whole. */
  shorter: number;
  levels: LevelResult[];
}

export function checkLengths(words: readonly number[]): void {
  if (words.length > MAX_LENGTHS || words.some((count) => !Number.isSafeInteger(count) || count < 1))
    throw new InputError(`--words takes up to ${MAX_LENGTHS} whole numbers above 0, such as 25,100,400.`);
}

/** Shortest first. */
export async function measureLengths(
  model: Model,
  corpus: Corpus,
  trials: readonly Trial[],
  lengths: readonly number[],
  options: EvaluationOptions,
): Promise<LengthResult[]> {
  const rows = rowsOfTrials(corpus, trials);
  const results: LengthResult[] = [];
  for (const words of [...new Set(lengths)].sort((one, other) => one - other)) {
    const crop = (utterances: readonly string[]): string[] => cropWords(utterances, words);
    const embedded = await embedRewritten(model, corpus, rows, crop, `embedding ${words} words`, options);
    const scored = await scoreEmbedded(model, corpus, trials, [embedded, embedded], options);
    for (const trial of scored) trial.domain = undefined;
    // The whole texts have already given any warning about these trials.
    const { levels } = evaluateScores(scored, { ...options, onWarning: undefined });
    results.push({
      words,
      shorter: rows.filter((row) => corpus.entries[row].wordCount < words).length / rows.length,
      levels: levels.map((level) => ({ ...level, pan: undefined })),
    });
  }
  return results;
}
