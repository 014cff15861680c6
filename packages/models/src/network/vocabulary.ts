// Vocabularies from the training texts. An entry needs several speakers, which keeps names and account numbers out.
import { reportProgress } from '@parlance/core';
import type { Document } from '@parlance/data';
import type { EncoderContext, NetworkContext } from './definition.js';

/** Each training document in turn, read a few at a time. Where the speaker is unknown, the conversation stands in. */
export async function* trainingDocuments(
  context: NetworkContext,
): AsyncGenerator<Document & { speaker: string; row: number }> {
  const { corpus, rows } = context;
  let done = 0;
  for await (const documents of corpus.batches(rows)) {
    for (const document of documents)
      yield {
        ...document,
        speaker: document.speaker ?? document.conversation ?? document.id,
        row: rows[done++],
      };
    await reportProgress(context, { task: 'counting words', done, total: rows.length });
  }
}

/** Which tokens `buildVocabulary` keeps. */
export interface VocabularyOptions {
  /** How many of the most frequent tokens are wanted. */
  size: number;
  tokenise: (utterances: readonly string[]) => readonly string[];
  /** 3 by default. */
  minSpeakers?: number;
  /** The file in which the model keeps this list as JSON. A warm start keeps that list, and adds to its end. */
  file?: string;
}

/** The most frequent tokens of the training texts, commonest first. */
export async function buildVocabulary(
  context: EncoderContext,
  { size, tokenise, minSpeakers = 3, file }: VocabularyOptions,
): Promise<string[]> {
  const entries = new FrequentEntries(minSpeakers);
  for await (const { utterances, speaker } of trainingDocuments(context)) {
    for (const token of tokenise(utterances)) entries.add(token, speaker);
  }
  const known = file && context.from?.files[file];
  return withNewEntries(known ? (JSON.parse(known) as string[]) : [], entries.top(size));
}

/** The known entries in their places, and then the others. */
export function withNewEntries(known: readonly string[], found: readonly string[]): string[] {
  return [...new Set([...known, ...found])];
}

export class FrequentEntries {
  readonly #entries = new Map<string, { count: number; speakers: string[] }>();

  constructor(private readonly minSpeakers: number) {}

  add(entry: string, speaker: string, count = 1): void {
    let seen = this.#entries.get(entry);
    if (!seen) this.#entries.set(entry, (seen = { count: 0, speakers: [] }));
    seen.count += count;
    if (seen.speakers.length < this.minSpeakers && !seen.speakers.includes(speaker))
      seen.speakers.push(speaker);
  }

  top(limit: number): string[] {
    return [...this.#entries]
      .filter(([, { speakers }]) => speakers.length >= this.minSpeakers)
      .sort(([a, first], [b, second]) => second.count - first.count || (a < b ? -1 : 1))
      .slice(0, limit)
      .map(([entry]) => entry);
  }
}
