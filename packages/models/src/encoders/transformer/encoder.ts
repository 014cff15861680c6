// Runs a transformer encoder on ONNX Runtime. Speech repeats itself ("um-hum"), so each distinct utterance is
// encoded once; and utterances are batched by their exact length, so no work goes into padding.
import { InputError, type TaskOptions, chunks, groupBy, reportProgress, sum } from '@parlance/core';
import { type OnnxSession, type TensorData, openOnnxSession } from '@parlance/engine';
import type { Attention, Encoder, EncoderLoader, Transcript } from '../../parts.js';
import { backboneOf } from './backbone.js';
import { dimensionOf, episodeGraph, utteranceGraph } from './onnx-graph.js';
import { int8Dense } from './onnx-int8.js';
import { RecentCache } from './recent-cache.js';
import { type Tokenizer, loadTokenizer } from './tokenizer.js';

/** Tokens in one call to the runtime: enough to fill its matrix kernels, few enough to stay in the processor's cache. */
const BATCH_TOKENS = { cpu: 1024, gpu: 32_768 };
const CACHE_BYTES = 256 << 20;
/** Longer texts seldom repeat, and would unbound the cache's keys. */
const MAX_CACHED_CHARACTERS = 1024;
/** Utterance vectors held at once, besides the cache. */
const ROUND_UTTERANCES = 32_768;
/** The episode attention grows with the square of this. */
const MAX_UTTERANCES = 8192;

interface Encoded {
  vector: Float32Array;
  tokens: number;
}

interface Parts {
  tokenizer: Tokenizer;
  utterances: OnnxSession;
  episodes: OnnxSession;
  hidden: number;
  maxTokens: number;
  batchTokens: number;
}

export const loadTransformerEncoder: EncoderLoader = async (stored, options) => {
  const int8 = options.precision === 'int8';
  if (int8 && options.device === 'gpu')
    throw new InputError('int8 runs on the CPU only. On a GPU, use float32.');
  const backbone = backboneOf(stored);
  const { config, maxTokens } = backbone;
  const tokenizer = await loadTokenizer(backbone.tokenizerJson, backbone.keptWords);
  tokenizer.checkFits(config.vocabularySize);
  const firstHalf = utteranceGraph(
    backbone,
    int8 ? await int8Dense(backbone, tokenizer, options) : undefined,
  );
  const utterances = await openOnnxSession(await firstHalf.serialise(), options);
  const episodes = await openOnnxSession(await episodeGraph(backbone).serialise(), options);
  const batchTokens = BATCH_TOKENS[options.device ?? 'cpu'];
  return new TransformerEncoder(dimensionOf(backbone), {
    tokenizer,
    utterances,
    episodes,
    hidden: config.hidden,
    maxTokens,
    batchTokens,
  });
};

class TransformerEncoder implements Encoder {
  readonly #cache: RecentCache<Encoded>;

  constructor(
    readonly dimension: number,
    private readonly parts: Parts,
  ) {
    this.#cache = new RecentCache(CACHE_BYTES / (4 * parts.hidden + MAX_CACHED_CHARACTERS));
  }

  async embed(transcripts: readonly Transcript[], options: TaskOptions = {}): Promise<Float32Array[]> {
    if (transcripts.some(({ utterances }) => utterances.length > MAX_UTTERANCES)) {
      options.onWarning?.(
        `A transformer reads the first ${MAX_UTTERANCES} utterances of a document; the rest were left out.`,
      );
    }
    const vectors: Float32Array[] = [];
    for (const documents of inRounds(transcripts.map(utterancesOf))) {
      const encoded = await this.#encode(new Set(documents.flat()), (share) => {
        const done = vectors.length + Math.floor(share * documents.length);
        return reportProgress(options, { task: 'embedding', done, total: transcripts.length });
      });
      for (const texts of documents) {
        vectors.push((await this.#pool(texts.map((text) => encoded.get(text)!))).vector.values);
      }
    }
    return vectors;
  }

  /** An utterance's share of the vector, divided among its tokens by the attention that they got in the last layer. */
  async attention(transcript: Transcript): Promise<Attention> {
    const { tokenizer, maxTokens } = this.parts;
    const sequences = utterancesOf(transcript).map((text) => tokenizer.encode(text, maxTokens));
    const encoded: Encoded[] = [];
    const received: Float32Array[] = [];
    for await (const result of this.#run(sequences)) {
      encoded[result.index] = result.encoded;
      received[result.index] = result.received.subarray(1, -1); // The special tokens are not shown.
    }
    const shares = (await this.#pool(encoded)).utterance_attention.values;
    const total = sum(shares.filter((_, index) => received[index].length > 0)) || 1;
    return transcript.utterances.map((_, index) => {
      if (index >= MAX_UTTERANCES) return [];
      const scale = shares[index] / total / sum(received[index]);
      return Array.from(received[index], (weight, place) => ({
        text: tokenizer.textOf(sequences[index][place + 1]),
        weight: weight * scale,
      }));
    });
  }

  async dispose(): Promise<void> {
    await this.parts.utterances.dispose();
    await this.parts.episodes.dispose();
  }

  async #encode(
    texts: Set<string>,
    onShare: (share: number) => Promise<void>,
  ): Promise<Map<string, Encoded>> {
    const encoded = new Map<string, Encoded>();
    const missing: { text: string; ids: number[] }[] = [];
    for (const text of texts) {
      const known = this.#cache.get(text);
      if (known) encoded.set(text, known);
      else missing.push({ text, ids: this.parts.tokenizer.encode(text, this.parts.maxTokens) });
    }
    // Texts that differ only in what the tokenizer drops, such as case, are one utterance.
    const groups = [...groupBy(missing, ({ ids }) => ids.join()).values()];
    for await (const { index, encoded: result } of this.#run(
      groups.map(([{ ids }]) => ids),
      onShare,
    )) {
      for (const { text } of groups[index]) {
        encoded.set(text, result);
        if (text.length <= MAX_CACHED_CHARACTERS) this.#cache.set(text, result);
      }
    }
    return encoded;
  }

  async *#run(
    sequences: number[][],
    onShare?: (share: number) => Promise<void>,
  ): AsyncGenerator<{ index: number; encoded: Encoded; received: Float32Array }> {
    const { utterances, hidden, batchTokens } = this.parts;
    const total = sum(sequences.map(({ length }) => length));
    let done = 0;
    for (const [length, indices] of groupBy(sequences.keys(), (index) => sequences[index].length)) {
      const batches = Math.ceil((indices.length * length) / batchTokens);
      for (const batch of chunks(indices, Math.ceil(indices.length / batches))) {
        await onShare?.(done / total);
        const ids = {
          shape: [batch.length, length],
          values: Int32Array.from(batch.flatMap((index) => sequences[index])),
        };
        const { vectors, received } = await utterances.run({ ids }, ['vectors', 'received']);
        for (const [row, index] of batch.entries()) {
          const vector = vectors.values.slice(row * hidden, (row + 1) * hidden);
          yield {
            index,
            encoded: { vector, tokens: length },
            received: received.values.subarray(row * length, (row + 1) * length),
          };
        }
        done += ids.values.length;
      }
    }
  }

  #pool(rows: Encoded[]): Promise<Record<'vector' | 'utterance_attention', TensorData>> {
    const { episodes, hidden } = this.parts;
    const vectors = { shape: [1, rows.length, hidden], values: new Float32Array(rows.length * hidden) };
    rows.forEach(({ vector }, index) => vectors.values.set(vector, index * hidden));
    const lengths = { shape: [1, rows.length], values: Float32Array.from(rows, ({ tokens }) => tokens) };
    return episodes.run({ vectors, lengths }, ['vector', 'utterance_attention']);
  }
}

/** A document with no utterances counts as one empty utterance, so that every document has a vector. */
function utterancesOf({ utterances }: Transcript): readonly string[] {
  return utterances.length > 0 ? utterances.slice(0, MAX_UTTERANCES) : [''];
}

function* inRounds(documents: (readonly string[])[]): Generator<(readonly string[])[]> {
  for (let start = 0, end = 0; start < documents.length; start = end) {
    for (let count = 0; end < documents.length && count < ROUND_UTTERANCES; end++)
      count += documents[end].length;
    yield documents.slice(start, end);
  }
}
