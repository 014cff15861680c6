// A plugin's encoder is defined as a built-in one is. It only gets more checks, and better error messages.
import { InputError } from '@parlance/core';
import type { Network, NetworkEncoder } from '../network/definition.js';
import { networkOf, openNetwork } from '../network/open.js';
import type { Encoder, InferenceOptions, StoredPart, Transcript } from '../parts.js';
import {
  type Problems,
  inputProblems,
  missingFunctions,
  networkProblems,
  outputProblems,
  startProblems,
} from './contract.js';
import { withPluginLines, withUnknownNames } from './errors.js';
import { type FoundPart, type PluginOptions, findStoredPart } from './find.js';

/** Of different lengths, so that the first is padded. */
const PROBES: Transcript[] = [
  { utterances: ['well you know'] },
  { utterances: ['yeah', 'and so i think that we did it, but it was not what they had in mind', 'right'] },
];
const ROUNDING = 1e-3;

/** Whether a network is written in the ops of both backends. One that declares no inputs may use `ops.tf`. */
export function isPortable(network: Network): boolean {
  return network.inputs !== undefined;
}

/** The definition, with checks on what it gives, and with errors that name the plugin's line. */
export function guardedEncoder({ part, plugin }: FoundPart<NetworkEncoder>): NetworkEncoder {
  const refuse = ([problem]: Problems): void => {
    if (problem) throw new InputError(`The encoder in ${plugin.path} ${problem}.`);
  };
  refuse(missingFunctions(part, ['architecture']));
  const architecture = withPluginLines(plugin, part.architecture.bind(part));
  return {
    ...part,
    async initialise(...args) {
      refuse(missingFunctions(part, ['initialise']));
      const start = await withPluginLines(plugin, part.initialise.bind(part))(...args);
      refuse(startProblems(start));
      return start;
    },
    async architecture(...args) {
      const network = await architecture(...args);
      refuse(networkProblems(network));
      const prepare = withPluginLines(plugin, network.prepare.bind(network));
      const forward = withPluginLines(plugin, network.forward.bind(network));
      // Each is named, because a copy of a class's instance would lack its methods and getters.
      return {
        ...network,
        dimension: network.dimension,
        prepare(transcripts, draw) {
          const arrays = prepare(transcripts, draw);
          refuse(inputProblems(network, arrays, transcripts.length));
          return arrays;
        },
        forward(pass) {
          const result = withUnknownNames(pass, forward);
          refuse(outputProblems(network, result));
          return result;
        },
        unreadWords: network.unreadWords?.bind(network),
        attention: network.attention?.bind(network),
      };
    },
  };
}

export async function pluginNetworkOf(stored: StoredPart, options: PluginOptions): Promise<Network> {
  const found = await findStoredPart<NetworkEncoder>(stored, 'encoders', options);
  return networkOf(guardedEncoder(found), found.own);
}

export async function openPluginEncoder(
  stored: StoredPart,
  options: InferenceOptions & PluginOptions,
): Promise<Encoder> {
  const network = await pluginNetworkOf(stored, options);
  if (!isPortable(network))
    return openNetwork(network, stored.weights, { ...options, runtime: 'tensorflow' }, 1);
  const encoder = await openNetwork(network, stored.weights, options);
  const isSafe = await ignoresNeighbours(encoder).catch(async (error: unknown) => {
    await encoder.dispose?.();
    throw error;
  });
  if (isSafe) return encoder;
  await encoder.dispose?.();
  options.onWarning?.(
    "The plugin's vector for a text changes with the other texts of its batch, so each text is embedded alone. Keep padding out of its forward pass.",
  );
  return openNetwork(network, stored.weights, options, 1);
}

async function ignoresNeighbours(encoder: Encoder): Promise<boolean> {
  const [[alone], [together]] = [await encoder.embed(PROBES.slice(0, 1)), await encoder.embed(PROBES)];
  const size = alone.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
  return alone.every((value, index) => Math.abs(value - together[index]) <= ROUNDING * size);
}
