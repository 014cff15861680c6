// From a sampler's rows to the arrays of one step.
import { Random, chunks } from '@parlance/core';
import { type Batch, type Corpus, halfOf } from '@parlance/data';
import type { Transcript } from '@parlance/models';
import { type LossSettings, sharesPairMasks } from './losses/index.js';
import { batchTargets } from './losses/targets.js';
import type { Architecture } from './network.js';
import type { PreparedBatch } from './trainer.js';

/** Up to this many words stay in memory, with whatever the encoder has worked out from them. */
const REMEMBERED_WORDS = 4_000_000;

export class BatchPreparer {
  readonly #remembered = new Map<string, Transcript>();
  #rememberedWords = 0;

  constructor(
    private readonly corpus: Corpus,
    private readonly architecture: Architecture,
    private readonly settings: {
      losses: LossSettings;
      chunkSize?: number;
      seed: number;
      topics: ReadonlyMap<string | undefined, number>;
    },
  ) {}

  async prepare(batch: Batch, step: number): Promise<PreparedBatch> {
    const { losses, chunkSize = batch.length, seed, topics } = this.settings;
    const sharePairMasks = sharesPairMasks(losses);
    const transcripts = await this.#read(batch);
    const streams = chunks(
      batch.map((_, index) => new Random(seed, 'sample', step, index)),
      chunkSize,
    );
    const labels = batch.map(({ row }) => this.corpus.entries[row]);
    return {
      chunks: chunks(transcripts, chunkSize).map((chunk, index) =>
        this.architecture.prepare(chunk, {
          batch: new Random(seed, 'batch', step),
          each: streams[index],
          sharePairMasks,
        }),
      ),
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
