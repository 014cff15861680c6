// Counts terms for a vocabulary. A term needs several speakers, which keeps names and account numbers out of models.
import { Random, type TaskOptions, groupBy, reportProgress } from '@parlance/core';
import type { Corpus, Document, DocumentLabels } from '@parlance/data';
import { z } from 'zod';

/** Past this many terms, the rarest are forgotten, so that memory stays bounded. */
const MAX_TERMS = 2_000_000;
const SAMPLED_SPEAKERS = 200;

export const minSpeakersSchema = z.int().min(2).describe('A term must be used by this many speakers.');

export interface TermCount {
  term: string;
  count: number;
  documents: number;
  speakers: number;
}

/** Give it each speaker's documents together, as `readBySpeaker` does. */
export class TermCounter {
  readonly #terms = new Map<string, TermCount & { lastDocument: number; lastSpeaker: string | undefined }>();
  documents = 0;

  add(document: DocumentLabels, terms: Iterable<string>): void {
    const speaker = speakerKey(document);
    this.documents++;
    for (const term of terms) {
      let entry = this.#terms.get(term);
      if (!entry) {
        // A copy, because a slice of a string keeps the whole document in memory.
        const own = structuredClone(term);
        entry = { term: own, count: 0, documents: 0, speakers: 0, lastDocument: 0, lastSpeaker: undefined };
        this.#terms.set(own, entry);
      }
      entry.count++;
      if (entry.lastDocument === this.documents) continue;
      entry.lastDocument = this.documents;
      entry.documents++;
      if (entry.lastSpeaker !== speaker) entry.speakers++;
      entry.lastSpeaker = speaker;
    }
    if (this.#terms.size <= MAX_TERMS) return;
    for (let floor = 1; this.#terms.size > MAX_TERMS / 2; floor++) {
      for (const [term, { count }] of this.#terms) if (count <= floor) this.#terms.delete(term);
    }
  }

  /** The most frequent terms first; ties in order of the term. */
  mostFrequent(limit: number, minSpeakers: number): TermCount[] {
    return [...this.#terms.values()]
      .filter(({ speakers }) => speakers >= minSpeakers)
      .sort((one, other) => other.count - one.count || (one.term < other.term ? -1 : 1))
      .slice(0, limit);
  }
}

/** A document without a speaker counts as its own. */
export function speakerKey({ speaker, id }: DocumentLabels): string {
  return speaker === undefined ? `document ${id}` : `speaker ${speaker}`;
}

export async function* readBySpeaker(
  corpus: Corpus,
  rows: readonly number[],
  task: string,
  options: TaskOptions,
): AsyncGenerator<Document> {
  const ordered = [...groupBy(rows, (row) => speakerKey(corpus.entries[row])).values()].flat();
  let done = 0;
  for await (const documents of corpus.batches(ordered)) {
    await reportProgress(options, { task, done, total: rows.length });
    yield* documents;
    done += documents.length;
  }
  options.onProgress?.({ task, done, total: rows.length });
}

/** At most `limit` of the rows, ascending. */
export function sampleRows(rows: readonly number[], limit: number, seed: number): number[] {
  const chosen =
    rows.length > limit ? new Random(seed, 'sample of rows').shuffled(rows).slice(0, limit) : [...rows];
  return chosen.sort((one, other) => one - other);
}

/** At most `limit` of the rows, ascending, drawn by speaker so that speakers still recur. */
export function sampleSpeakers(corpus: Corpus, rows: readonly number[], limit: number): number[] {
  if (rows.length <= limit) return [...rows];
  const random = new Random(0, 'sample of speakers');
  const speakers = random.shuffled(groupBy(rows, (row) => speakerKey(corpus.entries[row])).values());
  // A few talkative speakers must not fill the sample.
  const most = Math.ceil(limit / Math.min(speakers.length, SAMPLED_SPEAKERS));
  return speakers
    .flatMap((own) => (own.length > most ? random.shuffled(own).slice(0, most) : own))
    .slice(0, limit)
    .sort((one, other) => one - other);
}
