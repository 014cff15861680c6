// Trims texts as a model's training texts were trimmed, without doing anything twice.
import { type Corpus, type Trimming, cropWords, spokenWords, trim } from '@parlance/data';
import type { StoredModel } from './description.js';

/** What is left to do to a document of `corpus`. Masking digits and dropping scripted lines can be repeated. */
export function remainingTrimming(wanted: Trimming, corpus: Corpus, id?: string): Trimming {
  const row = id === undefined ? undefined : corpus.rowOf(id);
  const done = (row === undefined ? undefined : corpus.entries[row].trimming) ?? corpus.trimming;
  return { ...wanted, skipUtterances: Math.max(wanted.skipUtterances - done.skipUtterances, 0) };
}

/** A transcript in a few long paragraphs would vanish whole, so it loses the words of that many usual utterances. */
export function trimText(model: StoredModel, utterances: readonly string[], trimming: Trimming): string[] {
  const usual = model.training?.text.wordsPerUtterance;
  const { skipUtterances } = trimming;
  if (!usual || !model.calibration?.conditions || utterances.length > skipUtterances) {
    return trim(utterances, trimming);
  }
  const isInParagraphs = spokenWords(utterances).length > 2 * usual.high * utterances.length;
  const rest = isInParagraphs
    ? cropWords(utterances, Infinity, Math.round(skipUtterances * usual.median))
    : [];
  return trim(rest, { ...trimming, skipUtterances: 0 });
}
