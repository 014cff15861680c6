// From a path or a hub name to a model that is ready to use.
import { InputError } from '@parlance/core';
import { loadAdhominemEncoder } from '../encoders/adhominem/encoder.js';
import { loadCharactersEncoder } from '../encoders/counting/characters.js';
import { loadTfidfEncoder } from '../encoders/counting/tfidf.js';
import { loadStylometricEncoder } from '../encoders/stylometric/encoder.js';
import { loadTransformerEncoder } from '../encoders/transformer/encoder.js';
import type { Encoder, EncoderLoader, InferenceOptions, StoredPart } from '../parts.js';
import { loadScorer } from '../scorers/load.js';
import type { StoredModel } from './description.js';
import { fusionScorer } from './fusion.js';
import { Model } from './model.js';
import { readModel } from './source.js';

export { readModel };

export interface LoadOptions extends InferenceOptions {
  /** Loaders for further kinds of encoder, such as `plugin`. */
  encoderLoaders?: Readonly<Record<string, EncoderLoader>>;
}

const ENCODER_LOADERS: Record<
  string,
  (stored: StoredPart, options: InferenceOptions) => Encoder | Promise<Encoder>
> = {
  adhominem: loadAdhominemEncoder,
  characters: loadCharactersEncoder,
  luar: loadTransformerEncoder,
  pretrained: loadTransformerEncoder,
  stylometric: loadStylometricEncoder,
  tfidf: loadTfidfEncoder,
};

/** `source` is a model folder, a run folder, or `hf:owner/name`. */
export async function loadModel(source: string, options: LoadOptions = {}): Promise<Model> {
  const stored = await readModel(source, options);
  return openModel(stored, options).catch((error: unknown) => {
    throw error instanceof InputError
      ? new InputError(`${source}: ${error.message}`, { cause: error })
      : error;
  });
}

/** Makes a model from plain data. */
export async function openModel(stored: StoredModel, options: LoadOptions = {}): Promise<Model> {
  const members: Model[] = [];
  let encoder: Encoder | undefined;
  try {
    if (stored.encoder) {
      encoder = await loadEncoder(stored.encoder, options);
      return new Model(stored, {
        encoder,
        members,
        scorer: await loadScorer(stored.scorer, encoder.dimension),
      });
    }
    for (const member of stored.members ?? []) members.push(await openModel(member, options));
    return new Model(stored, { members, scorer: fusionScorer(stored.scorer, members) });
  } catch (error) {
    await Promise.all([encoder?.dispose?.(), ...members.map((member) => member.dispose())]);
    throw error;
  }
}

async function loadEncoder(stored: StoredPart, options: LoadOptions): Promise<Encoder> {
  const loader = new Map(Object.entries({ ...ENCODER_LOADERS, ...options.encoderLoaders })).get(stored.kind);
  if (loader) return loader(stored, options);
  throw new InputError(
    stored.kind === 'plugin'
      ? 'its encoder comes from a plugin, and a model holds no code. Name the plugin file with --plugin.'
      : `this release has no encoder "${stored.kind}". Upgrade Parlance.`,
  );
}
