// From the encoder that a recipe names, built in or a plugin's, to the network that the trainer steps.
import { InputError, Random, type TaskOptions } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import type { Tensor } from '@parlance/engine';
import { outputOf, toOnnx } from '@parlance/engine/network';
import { type StoredModel, type StoredPart, readModel } from '@parlance/models';
import {
  NETWORKS,
  PLUGIN,
  computationOf,
  guardedEncoder,
  isPortable,
  namedOutputs,
} from '@parlance/models/internal';
import type { EncoderContext, NetworkEncoder } from '@parlance/models/plugin';
import { type Plugins, pluginPart } from '../parts.js';
import { augmented } from './augment.js';
import type { Network } from './network.js';
import type { NeuralRecipe } from './schema.js';
import { inherit, startingEncoder, warnOfOtherNormalisation } from './warm-start.js';

export interface NetworkOptions extends TaskOptions {
  /** Already normalised. Only its `train` split is learned from. */
  corpus: Corpus;
  seed: number;
  /** A trained model to start from, as `--model` names one. Of a fusion, the first member that fits is taken. */
  from?: string;
}

interface Chosen {
  definition: NetworkEncoder;
  settings: unknown;
  /** Whether training can start from this stored encoder. */
  fits: (encoder: StoredPart) => boolean;
  /** The settings as the model folder holds them. */
  record: (settings: Record<string, unknown>) => StoredPart['settings'];
}

function choose(encoder: NeuralRecipe['encoder'], plugins: Plugins): Chosen {
  if (encoder.kind !== PLUGIN) {
    const definition = NETWORKS[encoder.kind] as NetworkEncoder;
    const fits = ({ kind }: StoredPart): boolean =>
      [encoder.kind, definition.startsFrom].flat().includes(kind);
    return { definition, settings: encoder, fits, record: (settings) => settings };
  }
  const { name } = encoder;
  const found = pluginPart<NetworkEncoder>(plugins, 'encoders', encoder);
  return {
    definition: guardedEncoder(found),
    settings: found.settings,
    fits: ({ kind, settings }) =>
      kind === PLUGIN ? settings.name === name : found.part.startsFrom?.includes(kind) === true,
    record: (settings) => ({ name, settings, code: found.plugin.code }),
  };
}

/** `parents` are the models that the network takes anything from. */
export async function createNetwork(
  recipe: NeuralRecipe,
  rows: number[],
  plugins: Plugins,
  options: NetworkOptions,
): Promise<{ network: Network; parents: StoredModel[] }> {
  const { corpus, seed, from, signal, onProgress, onMessage, onWarning } = options;
  const task = { signal, onProgress, onMessage, onWarning };
  const { encoder, training } = recipe;
  const { definition, settings, fits, record } = choose(encoder, plugins);
  const parents: StoredModel[] = [];
  const readParent = async (source: string): Promise<StoredModel> => {
    parents.push(await readModel(source, task));
    return parents.at(-1)!;
  };
  const context: EncoderContext = {
    ...task,
    corpus,
    rows,
    random: new Random(seed, 'encoder'),
    isAugmented: training.augment !== undefined,
    from: from === undefined ? undefined : startingEncoder(await readParent(from), from, encoder, fits),
    readEncoder: async (source) => startingEncoder(await readParent(source), source),
  };
  if (context.from) warnOfOtherNormalisation(parents[0], context.from, recipe.normalisation, task);
  const fresh = await definition.initialise(settings, context);
  const start = context.from && !fresh.isInherited ? inherit(fresh, context.from, task) : fresh;
  const { weights, files = {} } = start;
  const stored = definition.storedSettings?.parse(start.settings ?? settings) ?? start.settings ?? settings;
  const inUse = await definition.architecture(stored, files);
  const whole = start.training?.store ?? ((trained) => trained);
  // A plugin that could not be exported should fail now, and not after its training.
  if (encoder.kind === PLUGIN && isPortable(inUse))
    toOnnx(computationOf(encoder.name, inUse), whole(weights));

  const { prepare, forward } = { ...inUse, ...start.training };
  const isNamed = frozenByName(training.freeze ?? [], Object.keys(weights));
  const network: Network = {
    dimension: inUse.dimension,
    rows: start.rows,
    initialWeights: weights,
    rateFactor: (name) => (isNamed(name) || start.isFrozen?.(name) ? 0 : 1),
    prepare: training.augment ? augmented(prepare, training.augment, recipe.normalisation) : prepare,
    forward: (pass) => outputOf(namedOutputs(forward(pass)), 'vector') as Tensor,
    store: (trained) => ({
      kind: encoder.kind,
      settings: record(stored as Record<string, unknown>),
      weights: whole(trained),
      files,
    }),
  };
  if (Object.keys(weights).every((name) => network.rateFactor!(name) === 0) && training.freeze) {
    throw new InputError(
      'training.freeze leaves no weight of the encoder to train. To use it as it is, set encoder.kind=model.',
    );
  }
  return { network, parents };
}

/** A name also stands for the weights under it: `layers.0` for `layers.0.attention.qkv.kernel`. */
function frozenByName(frozen: readonly string[], weightNames: readonly string[]): (name: string) => boolean {
  const covers = (group: string, name: string): boolean => name === group || name.startsWith(`${group}.`);
  const unknown = frozen.find((group) => !weightNames.some((name) => covers(group, name)));
  if (unknown !== undefined) {
    const groups = [...new Set(weightNames.map((name) => name.split('.')[0]))];
    throw new InputError(
      `training.freeze: the encoder has no weight "${unknown}". It has: ${groups.join(', ')}.`,
    );
  }
  return (name) => frozen.some((group) => covers(group, name));
}
