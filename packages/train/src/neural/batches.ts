// From a sampler's rows to the arrays of one step.
import { Random, range, sum } from '@parlance/core';
import { type Batch, type Corpus, halfOf } from '@parlance/data';
import type { Arrays } from '@parlance/engine';
import type { WorkerGroup } from '@parlance/engine/internal';
import type { Transcript } from '@parlance/models';
import { type LossSettings, sharesPairMasks } from './losses/index.js';
import { batchTargets } from './losses/targets.js';
import type { Architecture } from './network.js';

/** A stretch of a batch's samples. */
export interface Span {
  first: number;
  count: number;
}

export interface PreparedBatch {
  /** The samples of the whole batch. */
  size: number;
  /** The inputs of this worker's passes, and the samples that each one holds. */
  chunks: Arrays[];
  spans: Span[];
  targets: Arrays;
}

type Share = Pick<WorkerGroup, 'rank' | 'size'>;

/** Up to this many words stay in memory, with whatever the encoder has worked out from them. */
const REMEMBERED_WORDS = 4_000_000;

export class BatchPreparer {
  readonly #remembered = new Map<string, Transcript>();
  #rememberedWords = 0;
  #ahead?: { step: number; prepared: Promise<PreparedBatch> };

  constructor(
    private readonly corpus: Corpus,
    private readonly architecture: Architecture,
    private readonly settings: {
      losses: LossSettings;
      chunkSize?: number;
      seed: number;
      topics: ReadonlyMap<string | undefined, number>;
      /** Each new shape is dear to compile, as under XLA. */
      fewShapes?: boolean;
      group?: Share;
    },
  ) {}

  /** Call it with what the next `prepare` will be given, to have that work done while the device is busy. */
  prepareAhead(batch: Batch, step: number): void {
    const prepared = this.prepare(batch, step);
    prepared.catch(() => undefined); // Whoever asks for that step gets the error.
    this.#ahead = { step, prepared };
  }

  /** This worker's part of the batch, and the labels of all of it. */
  async prepare(batch: Batch, step: number): Promise<PreparedBatch> {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    if (ahead?.step === step) return ahead.prepared;
    const { losses, chunkSize, seed, topics, fewShapes, group } = this.settings;
    const sharePairMasks = sharesPairMasks(losses);
    const spans = spansOf(batch.length, chunkSize, group);
    const start = spans.at(0)?.first ?? 0;
    const transcripts = await this.#read(batch.slice(start, start + sum(spans.map(({ count }) => count))));
    const chunks = spans.map(({ first, count }) => {
      // A short last chunk would bring shapes of its own, so it repeats its documents. Those vectors are not used.
      const places = range(fewShapes ? spans[0].count : count).map((place) => first + (place % count));
      const draw = {
        batch: new Random(seed, 'batch', step),
        each: places.map((place) => new Random(seed, 'sample', step, place)),
        sharePairMasks,
        first,
        fewShapes,
      };
      return this.architecture.prepare(
        places.map((place) => transcripts[place - start]),
        draw,
      );
    });
    const labels = batch.map(({ row }) => this.corpus.entries[row]);
    return {
      size: batch.length,
      chunks,
      spans,
      targets: batchTargets(labels, topics, losses, sharePairMasks),
    };
  }

  async #read(batch: Batch): Promise<Transcript[]> {
    const keys = batch.map(({ row, half }) => `${row} ${half ?? ''}`);
    const rows = batch.filter((_, index) => !this.#remembered.has(keys[index])).map(({ row }) => row);
    const documents = new Map(
      (await this.corpus.read(rows)).map((document, index) => [rows[index], document]),
    );
    return batch.map(({ row, half }, index) => {
      const known = this.#remembered.get(keys[index]);
      if (known) return known;
      const { utterances, topic } = documents.get(row)!;
      const transcript = { utterances: half ? halfOf(utterances, half) : utterances, topic };
      if (this.#rememberedWords < REMEMBERED_WORDS) {
        this.#remembered.set(keys[index], transcript);
        this.#rememberedWords += this.corpus.entries[row].wordCount;
      }
      return transcript;
    });
  }
}

/** A worker's even share of a batch, in chunks. Pairs stay together, so a worker too many gets nothing. */
export function spansOf(
  samples: number,
  chunkSize = samples,
  { rank, size }: Share = { rank: 0, size: 1 },
): Span[] {
  const [start, end] = [rank, rank + 1].map((worker) =>
    Math.min(2 * Math.ceil((samples * worker) / size / 2), samples),
  );
  return range(Math.ceil((end - start) / chunkSize)).map((chunk) => {
    const first = start + chunk * chunkSize;
    return { first, count: Math.min(chunkSize, end - first) };
  });
}
