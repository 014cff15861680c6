// Counts terms for a vocabulary. A term needs several speakers, which keeps names and account numbers out of models.
import { Random, type TaskOptions, groupBy, reportProgress } from '@parlance/core';
import type { Corpus, Document, DocumentLabels } from '@parlance/data';
import { fairShare } from '@parlance/data/internal';
import { MIN_WORDS } from '@parlance/models/internal';
import { z } from 'zod';

/** Past this many terms, the rarest are forgotten, so that memory stays bounded. */
const MAX_TERMS = 2_000_000;
const SAMPLED_SPEAKERS = 200;
/** Where fewer documents than this are long enough, the short ones are all there is to learn from. */
const FEWEST_TELLING = 8;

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
        const own = Buffer.from(term).toString();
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
    return [...this.all()]
      .filter(({ speakers }) => speakers >= minSpeakers)
      .sort((one, other) => other.count - one.count || (one.term < other.term ? -1 : 1))
      .slice(0, limit);
  }

  all(): Iterable<TermCount> {
    return this.#terms.values();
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

/**
 * The rows to fit on, ascending: at most `limit`, with a fair share for each domain and each speaker, and without the
 * documents that are too short to show a habit. They are drawn by speaker, so that speakers still recur.
 */
export function sampleSpeakers(corpus: Corpus, rows: readonly number[], limit: number): number[] {
  const telling = rows.filter((row) => corpus.entries[row].wordCount >= MIN_WORDS);
  const domains = [
    ...groupBy(
      telling.length >= FEWEST_TELLING ? telling : rows,
      (row) => corpus.entries[row].domain ?? '',
    ).values(),
  ].sort((one, other) => one.length - other.length);
  let sample: number[] = [];
  // What a small domain cannot use of its share goes to the larger ones.
  domains.forEach((own, index) => {
    sample = sample.concat(
      sampleDomain(corpus, own, Math.floor((limit - sample.length) / (domains.length - index))),
    );
  });
  return sample.sort((one, other) => one - other);
}

function sampleDomain(corpus: Corpus, rows: readonly number[], limit: number): number[] {
  const random = new Random(0, 'sample of speakers');
  const speakers = random.shuffled(groupBy(rows, (row) => speakerKey(corpus.entries[row])).values());
  const most = Math.min(
    fairShare(speakers.map(({ length }) => length)),
    rows.length > limit ? Math.ceil(limit / Math.min(speakers.length, SAMPLED_SPEAKERS)) : Infinity,
  );
  return speakers
    .flatMap((own) => (own.length > most ? random.shuffled(own).slice(0, most) : own))
    .slice(0, limit);
}
