// Opens the encoders that this process has trained. They run on the training engine, so that training needs no second
// runtime, and they embed each text once, however many steps of fitting and calibration ask for it.
import { createHash } from 'node:crypto';
import {
  type Encoder,
  type EncoderLoader,
  type LoadOptions,
  type Model,
  type StoredModel,
  type StoredPart,
  type Transcript,
  openModel,
} from '@parlance/models';
import { loadEncoder } from '@parlance/models/internal';
import type { Plugins } from '../parts.js';

const REMEMBERED_BYTES = 256 << 20;

const trained = new WeakMap<StoredPart, { plugins: string[]; vectors: Map<string, Float32Array> }>();

export function markAsTrained(encoder: StoredPart, plugins: Plugins): void {
  trained.set(encoder, { plugins: plugins.map(({ path }) => path), vectors: new Map() });
}

export function isTrainedHere(encoder: StoredPart): boolean {
  return trained.has(encoder);
}

export function encodersOf({ encoder, members = [] }: StoredModel): StoredPart[] {
  return encoder ? [encoder] : members.flatMap(encodersOf);
}

/** `openModel` for a model that is being fitted. */
export function openFitted(stored: StoredModel, options: LoadOptions): Promise<Model> {
  const own = encodersOf(stored).filter(isTrainedHere);
  if (own.length === 0) return openModel(stored, options);
  const onEngine: LoadOptions = { ...options, runtime: 'tensorflow' };
  const load: EncoderLoader = async (encoder) => {
    const record = trained.get(encoder);
    if (!record) return loadEncoder(encoder, onEngine);
    const loaded = await loadEncoder(encoder, {
      ...onEngine,
      plugins: record.plugins,
      encoderLoaders: undefined,
    });
    return remembering(loaded, record.vectors);
  };
  const loaders = Object.fromEntries(own.map(({ kind }) => [kind, load]));
  return openModel(stored, { ...onEngine, encoderLoaders: { ...options.encoderLoaders, ...loaders } });
}

function remembering(encoder: Encoder, known: Map<string, Float32Array>): Encoder {
  const keyOf = ({ utterances, topic }: Transcript): string =>
    createHash('sha256')
      .update(JSON.stringify([utterances, topic]))
      .digest('base64');
  return {
    dimension: encoder.dimension,
    async embed(transcripts, options) {
      const keys = transcripts.map(keyOf);
      const missing = [...keys.keys()].filter((index) => !known.has(keys[index]));
      const embedded = await encoder.embed(
        missing.map((index) => transcripts[index]),
        options,
      );
      const vectors = keys.map((key) => known.get(key)!);
      missing.forEach((index, place) => {
        vectors[index] = embedded[place];
        if (known.size * embedded[place].byteLength < REMEMBERED_BYTES)
          known.set(keys[index], embedded[place]);
      });
      return vectors;
    },
    unreadWords: encoder.unreadWords?.bind(encoder),
    dispose: encoder.dispose?.bind(encoder),
  };
}
