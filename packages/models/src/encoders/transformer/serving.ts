// Embeds documents with a transformer, in two halves. Speech repeats itself ("um-hum"), so each distinct utterance is
// encoded once; and utterances are batched by their exact length, so no work goes into padding.
import { InputError, type TaskOptions, chunks, groupBy, reportProgress, sum } from '@parlance/core';
import type { TensorData, Weights } from '@parlance/engine';
import { type Computation, type Session, openSession } from '@parlance/engine/network';
import type { Attention, Encoder, InferenceOptions, Transcript } from '../../parts.js';
import { encodeRows } from './forward.js';
import { int8Plan } from './int8-plan.js';
import { poolUtterances } from './pooling.js';
import { RecentCache } from './recent-cache.js';
import type { TransformerSettings } from './settings.js';
import { MAX_UTTERANCES, type UtteranceReader } from './utterances.js';
import { dimensionOf } from './weights.js';

/** Tokens in one call to the runtime: enough to fill its matrix kernels, few enough to stay in the processor's cache. */
const BATCH_TOKENS = { cpu: 512, gpu: 32_768 };
const BATCHES_A_LANE = 3;
const CACHE_BYTES = 256 << 20;
/** Longer texts seldom repeat, and would unbound the cache's keys. */
const MAX_CACHED_CHARACTERS = 1024;
/** Utterance vectors held at once, besides the cache. */
const ROUND_UTTERANCES = 32_768;

interface Encoded {
  vector: Float32Array;
  tokens: number;
}

interface Parts {
  reader: UtteranceReader;
  utterances: Session;
  episodes: Session;
  hidden: number;
  batchTokens: number;
}

export async function serveTransformer(
  settings: TransformerSettings,
  weights: Weights,
  reader: UtteranceReader,
  options: InferenceOptions,
): Promise<Encoder> {
  const { device = 'cpu', precision } = options;
  if (precision === 'int8' && device === 'gpu')
    throw new InputError('int8 runs on the CPU only. On a GPU, use float32.');
  const int8 = precision === 'int8' ? int8Plan(settings, reader.tokenizer) : undefined;
  const [dimension, { hidden }] = [dimensionOf(settings), settings.config];
  const firstHalf: Computation = {
    name: 'utterances',
    inputs: { ids: { type: 'int32', shape: ['utterances', 'tokens'] } },
    outputs: { vectors: { shape: ['utterances', hidden] }, received: { shape: ['utterances', 'tokens'] } },
    forward: (pass) => encodeRows(pass, settings, pass.inputs.ids),
  };
  const secondHalf: Computation = {
    name: 'episodes',
    inputs: {
      vectors: { type: 'float32', shape: ['documents', 'utterances', hidden] },
      lengths: { type: 'float32', shape: ['documents', 'utterances'] },
    },
    outputs: {
      vector: { shape: ['documents', dimension] },
      utterance_attention: { shape: ['documents', 'utterances'] },
    },
    forward: (pass) => poolUtterances(pass, settings, pass.inputs.vectors, pass.inputs.lengths),
  };
  return new TransformerEncoder(dimension, {
    reader,
    hidden,
    batchTokens: BATCH_TOKENS[device],
    utterances: await openSession(firstHalf, weights, { ...options, int8, inLanes: true }),
    episodes: await openSession(secondHalf, weights, options),
  });
}

class TransformerEncoder implements Encoder {
  readonly #cache: RecentCache<Encoded>;

  constructor(
    readonly dimension: number,
    private readonly parts: Parts,
  ) {
    this.#cache = new RecentCache(CACHE_BYTES / (4 * parts.hidden + MAX_CACHED_CHARACTERS));
  }

  async embed(transcripts: readonly Transcript[], options: TaskOptions = {}): Promise<Float32Array[]> {
    const { reader } = this.parts;
    if (transcripts.some(({ utterances }) => utterances.length > MAX_UTTERANCES)) {
      options.onWarning?.(
        `A transformer reads the first ${MAX_UTTERANCES} utterances of a document; the rest were left out.`,
      );
    }
    const vectors: Float32Array[] = [];
    let isCut = false;
    for (const documents of inRounds(transcripts.map((transcript) => reader.textsOf(transcript)))) {
      const encoded = await this.#encode(new Set(documents.flat()), (share) => {
        const done = vectors.length + Math.floor(share * documents.length);
        return reportProgress(options, { task: 'embedding', done, total: transcripts.length });
      });
      for (const texts of documents) {
        options.signal?.throwIfAborted();
        const rows = texts.map((text) => encoded.get(text)!);
        if (reader.isMostlyCut(texts, rows)) isCut = true;
        vectors.push((await this.#pool(rows, 'vector')).values);
      }
    }
    if (isCut) {
      options.onWarning?.(
        'A text has utterances so long that this model reads less than half of it. Cut them into sentences or turns.',
      );
    }
    return vectors;
  }

  unreadWords(transcript: Transcript): number {
    return this.parts.reader.unreadWords(transcript);
  }

  /** An utterance's share of the vector, divided among its tokens by the attention that they got in the last layer. */
  async attention(transcript: Transcript): Promise<Attention> {
    const { reader } = this.parts;
    const sequences = reader.textsOf(transcript).map((text) => reader.encode(text));
    const encoded: Encoded[] = [];
    const received: Float32Array[] = [];
    for await (const result of this.#run(sequences, ['vectors', 'received'])) {
      encoded[result.index] = result.encoded;
      received[result.index] = result.received!.subarray(reader.leadingTokens, -1); // Only the text's own tokens are shown.
    }
    const shares = (await this.#pool(encoded, 'utterance_attention')).values;
    const total = sum(shares.filter((_, index) => received[index].length > 0)) || 1;
    return transcript.utterances.map((_, index) => {
      if (index >= MAX_UTTERANCES) return [];
      const scale = shares[index] / total / sum(received[index]);
      return Array.from(received[index], (weight, place) => ({
        text: reader.tokenizer.textOf(sequences[index][place + reader.leadingTokens]),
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
      else missing.push({ text, ids: this.parts.reader.encode(text) });
    }
    // Texts that differ only in what the tokenizer drops, such as case, are one utterance.
    const groups = [...groupBy(missing, ({ ids }) => ids.join()).values()];
    for await (const { index, encoded: result } of this.#run(
      groups.map(([{ ids }]) => ids),
      ['vectors'],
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
    outputs: ('vectors' | 'received')[],
    onShare?: (share: number) => Promise<void>,
  ): AsyncGenerator<{ index: number; encoded: Encoded; received?: Float32Array }> {
    const { utterances, hidden, batchTokens } = this.parts;
    const total = sum(sequences.map(({ length }) => length));
    const batches = [...groupBy(sequences.keys(), (index) => sequences[index].length)].flatMap(
      ([length, indices]) => {
        const count = Math.ceil((indices.length * length) / batchTokens);
        return [...chunks(indices, Math.ceil(indices.length / count))];
      },
    );
    const start = (batch: number[]): Promise<Record<(typeof outputs)[number], TensorData>> => {
      const values = Int32Array.from(batch.flatMap((index) => sequences[index]));
      const result = utterances.run(
        { ids: { shape: [batch.length, values.length / batch.length], values } },
        outputs,
      );
      // It is awaited in its turn, unless the work stops first.
      result.catch(() => {});
      return result;
    };
    // Batches differ in size, so each lane has a few more waiting.
    const ahead = utterances.lanes ? BATCHES_A_LANE * utterances.lanes : 1;
    const running: ReturnType<typeof start>[] = [];
    let done = 0;
    for (const [place, batch] of batches.entries()) {
      await onShare?.(done / total);
      running.push(...batches.slice(place + running.length, place + ahead).map(start));
      const { vectors, received } = await running.shift()!;
      const { length } = sequences[batch[0]];
      for (const [row, index] of batch.entries()) {
        const vector = vectors.values.slice(row * hidden, (row + 1) * hidden);
        yield {
          index,
          encoded: { vector, tokens: length },
          received: received?.values.subarray(row * length, (row + 1) * length),
        };
      }
      done += batch.length * length;
    }
  }

  async #pool(rows: Encoded[], output: 'vector' | 'utterance_attention'): Promise<TensorData> {
    const { episodes, hidden } = this.parts;
    const vectors = { shape: [1, rows.length, hidden], values: new Float32Array(rows.length * hidden) };
    rows.forEach(({ vector }, index) => vectors.values.set(vector, index * hidden));
    const lengths = { shape: [1, rows.length], values: Float32Array.from(rows, ({ tokens }) => tokens) };
    return (await episodes.run({ vectors, lengths }, [output]))[output];
  }
}

function* inRounds(documents: (readonly string[])[]): Generator<(readonly string[])[]> {
  for (let start = 0, end = 0; start < documents.length; start = end) {
    for (let count = 0; end < documents.length && count < ROUND_UTTERANCES; end++)
      count += documents[end].length;
    yield documents.slice(start, end);
  }
}
