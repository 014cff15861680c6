// Ranks the speakers of a corpus by how much they sound like a query.
import { InputError, type TaskOptions, groupBy, mean, range } from '@parlance/core';
import { type Corpus, type Split, memoryCorpus, trim } from '@parlance/data';
import type { Model } from '@parlance/models';
import { type Recordings, joinRecordings } from '../verify/sample.js';
import { textWarnings } from '../verify/text-warnings.js';

/** Raw speech, or the id of a document in the corpus. That document's conversation is left out of the search. */
export type Query = Recordings | { id: string };

/** Options of `identify`. */
export interface IdentifyOptions extends TaskOptions {
  /** Searches only this split. */
  split?: Split;
}

/** A speaker of the corpus, and how well the query matches them. */
export interface Candidate {
  rank: number;
  speaker: string;
  /** The mean over the speaker's documents. */
  score: number;
  /** The log-likelihood ratio of that mean, if the model is calibrated. */
  llr?: number;
  documents: number;
  closestDocument: string;
}

/** What `identify` returns. */
export interface Identification {
  /** Every speaker, the most likely first. Someone is first even if the query's speaker is not in the corpus. */
  candidates: Candidate[];
  warnings: string[];
}

/** Ranks a corpus's speakers, embedding it afresh. For many queries, or for "none of them", use a gallery. */
export async function identify(
  model: Model,
  corpus: Corpus,
  query: Query,
  options: IdentifyOptions = {},
): Promise<Identification> {
  const { text, topic, excluded } = await resolveQuery(model, corpus, query);
  const rows = (options.split ? corpus.rowsIn(options.split) : range(corpus.entries.length)).filter((row) => {
    const { speaker, wordCount } = corpus.entries[row];
    return speaker !== undefined && wordCount > 0 && !excluded(row);
  });
  if (rows.length === 0) {
    const place = options.split ? `The ${options.split} split of ${corpus.name}` : corpus.name;
    throw new InputError(
      `${place} has no document with a speaker to compare the query with. Give speakers to ingest.`,
    );
  }
  const warnings = textWarnings(model, text, 'The query');
  if (!('id' in query)) warnings.push(...copyWarnings(query, corpus, rows));
  for (const warning of warnings) options.onWarning?.(warning);

  const { scorer } = model;
  const [vector] = await model.embed([{ utterances: text, topic }], { ...options, trimmed: true });
  const prepared = scorer.prepare(vector);
  const scores: number[] = [];
  for await (const { vectors } of model.embedCorpus(corpus, rows, options)) {
    scores.push(...vectors.map((other) => scorer.compare(prepared, scorer.prepare(other))));
  }
  const matches = rows
    .map((row, index) => ({ entry: corpus.entries[row], score: scores[index] }))
    .sort((one, other) => other.score - one.score);
  const candidates = [...groupBy(matches, ({ entry }) => entry.speaker)]
    .map(([speaker, own]) => {
      const { score, llr } = model.calibrated(mean(own.map((match) => match.score)));
      return { speaker, score, llr, documents: own.length, closestDocument: own[0].entry.id };
    })
    .sort((one, other) => other.score - one.score);
  return { candidates: candidates.map((candidate, index) => ({ rank: index + 1, ...candidate })), warnings };
}

async function resolveQuery(
  model: Model,
  corpus: Corpus,
  query: Query,
): Promise<{ text: readonly string[]; topic?: string; excluded: (row: number) => boolean }> {
  if (!('id' in query)) return { text: joinRecordings(model, query, 'The query'), excluded: () => false };
  const own = corpus.rowOf(query.id);
  if (own === undefined) throw new InputError(`${corpus.name} has no document ${JSON.stringify(query.id)}.`);
  const [document] = await corpus.read([own]);
  const { utterances, topic } = model.trimDocument(corpus, document);
  if (utterances.length === 0) throw new InputError(`The document ${JSON.stringify(query.id)} has no text.`);
  const { conversation } = document;
  return {
    text: utterances,
    topic,
    excluded: (row) =>
      row === own || (conversation !== undefined && corpus.entries[row].conversation === conversation),
  };
}

function copyWarnings(query: Recordings, corpus: Corpus, rows: readonly number[]): string[] {
  const asIngested = memoryCorpus(
    query.map((recording, index) => ({ id: String(index), utterances: trim(recording, corpus.trimming) })),
  );
  const hashes = new Set(asIngested.entries.map(({ textHash }) => textHash));
  const copy = rows.map((row) => corpus.entries[row]).find(({ textHash }) => hashes.has(textHash));
  if (!copy) return [];
  return [
    `The query is the corpus's own document ${JSON.stringify(copy.id)}, so it matches itself. To leave it out, give it with --id.`,
  ];
}
