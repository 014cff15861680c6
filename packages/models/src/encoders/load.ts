// Makes an encoder from its stored form, whether it is built in or comes from a plugin.
import { InputError } from '@parlance/core';
import type { Network } from '../network/definition.js';
import { type StoredNetwork, networkOf, openNetwork } from '../network/open.js';
import type { Encoder, EncoderLoader, InferenceOptions, StoredPart } from '../parts.js';
import { openPluginEncoder, pluginNetworkOf } from '../plugins/encoder.js';
import { PLUGIN, type PluginOptions } from '../plugins/find.js';
import { type CountingEncoder, ENCODERS } from './registry.js';

/** Where a model runs, and the plugins that it needs. */
export interface LoadOptions extends InferenceOptions, PluginOptions {
  /** Loaders by kind of encoder, in place of the built-in ones. */
  encoderLoaders?: Readonly<Record<string, EncoderLoader>>;
}

function builtIn(kind: string): StoredNetwork | CountingEncoder {
  const found = ENCODERS.get(kind);
  if (!found) throw new InputError(`this release has no encoder "${kind}". Upgrade Parlance.`);
  return found;
}

/** Whether encoders of this kind are networks, which need a runtime. */
export function isNetworkKind(kind: string | undefined): boolean {
  return kind === PLUGIN || 'architecture' in (ENCODERS.get(kind ?? '') ?? {});
}

export async function loadEncoder(stored: StoredPart, options: LoadOptions = {}): Promise<Encoder> {
  const { encoderLoaders = {} } = options;
  if (Object.hasOwn(encoderLoaders, stored.kind)) return encoderLoaders[stored.kind](stored, options);
  if (stored.kind === PLUGIN) return openPluginEncoder(stored, options);
  const definition = builtIn(stored.kind);
  if ('load' in definition) return definition.load(stored);
  return openNetwork(await networkOf(definition, stored), stored.weights, options);
}

/** The network of an encoder that is one. No runtime is loaded. */
export async function loadNetwork(stored: StoredPart, options: PluginOptions): Promise<Network> {
  return stored.kind === PLUGIN
    ? pluginNetworkOf(stored, options)
    : networkOf(builtIn(stored.kind) as StoredNetwork, stored);
}
