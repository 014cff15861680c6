// Gives a model's vectors for documents and cuts of them, embedding only the texts that the cache lacks.
import { chunks, reportProgress } from '@parlance/core';
import type { Corpus, Document } from '@parlance/data';
import type { Model, StoredModel, TextCondition, Transcript } from '@parlance/models';
import { isNetworkKind } from '@parlance/models/internal';
import { type VectorStore, contentKey } from './cache.js';
import { type Cut, applyCut } from './cuts.js';
import type { Job } from './job.js';

const DOCUMENTS_PER_CALL = 16;
const FLUSH_MS = 20_000;

export interface VectorRequest {
  rows: readonly number[];
  cut?: Cut;
}

export class Embedder {
  #store: VectorStore | undefined;

  constructor(
    private readonly model: Model,
    private readonly job: Job,
  ) {}

  /** Fills the cache with all cuts of a document at once, so that an encoder can reuse their common utterances. */
  async prepare(corpus: Corpus, requests: readonly VectorRequest[]): Promise<void> {
    const { model, job } = this;
    if (requests.length === 0 || !isNeural(model.stored)) return;
    const store = (this.#store ??= await job.cache.vectors([model.fingerprint, job.compute.precision]));
    const cutsByRow = new Map<number, (Cut | undefined)[]>();
    for (const { rows, cut } of requests) {
      for (const row of rows) cutsByRow.set(row, [...(cutsByRow.get(row) ?? []), cut]);
    }
    let flushedAt = Date.now();
    try {
      for await (const documents of this.#smallBatches(corpus, [...cutsByRow.keys()])) {
        const texts = documents.flatMap((document) =>
          cutsByRow.get(corpus.rowOf(document.id)!)!.map((cut) => this.#textOf(corpus, document, cut)),
        );
        const missing = [...new Map(texts.map((text) => [contentKey(text), text]))].filter(
          ([key]) => !store.get(key),
        );
        const vectors = await this.#embed(missing.map(([, text]) => text));
        missing.forEach(([key], index) => store.set(key, vectors[index]));
        if (Date.now() - flushedAt < FLUSH_MS) continue;
        await store.flush();
        flushedAt = Date.now();
      }
    } finally {
      await store.flush();
    }
  }

  /** By document id. The request must have been prepared. */
  async vectors(corpus: Corpus, { rows, cut }: VectorRequest): Promise<Map<string, Float32Array>> {
    const store = this.#store;
    const byId = new Map<string, Float32Array>();
    for await (const documents of this.#smallBatches(corpus, rows)) {
      const texts = documents.map((document) => this.#textOf(corpus, document, cut));
      const vectors = store ? texts.map((text) => store.get(contentKey(text))!) : await this.#embed(texts);
      documents.forEach(({ id }, index) => byId.set(id, vectors[index]));
    }
    return byId;
  }

  /** By document id: what the calibration needs to know of each text. */
  async conditions(corpus: Corpus, { rows, cut }: VectorRequest): Promise<Map<string, TextCondition>> {
    const byId = new Map<string, TextCondition>();
    for await (const documents of this.#smallBatches(corpus, rows)) {
      for (const document of documents)
        byId.set(document.id, this.model.conditionOf(this.#textOf(corpus, document, cut), { trimmed: true }));
    }
    return byId;
  }

  #textOf(corpus: Corpus, document: Document, cut: Cut | undefined): Transcript {
    return applyCut(this.model.trimDocument(corpus, document), cut);
  }

  async #embed(texts: Transcript[]): Promise<Float32Array[]> {
    const { signal, onWarning } = this.job.task;
    this.job.computed.texts += texts.length;
    return texts.length === 0 ? [] : this.model.embed(texts, { signal, onWarning, trimmed: true });
  }

  async *#smallBatches(corpus: Corpus, rows: readonly number[]): AsyncGenerator<Document[]> {
    let done = 0;
    for await (const batch of corpus.batches(rows)) {
      for (const documents of chunks(batch, DOCUMENTS_PER_CALL)) {
        yield documents;
        done += documents.length;
        await reportProgress(this.job.task, { task: 'embedding', done, total: rows.length });
      }
    }
  }
}

/** The others count features, which is quicker than reading their long vectors back. */
function isNeural({ encoder, members = [] }: StoredModel): boolean {
  return isNetworkKind(encoder?.kind) || members.some(isNeural);
}
