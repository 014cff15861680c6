// Builds what a recipe names for a corpus: the network, the losses, the sampler and the compiled step.
import { InputError, Random, type TaskOptions } from '@parlance/core';
import { type Corpus, type Sampler, pairSampler, speakerSampler } from '@parlance/data';
import {
  type CompileOptions,
  type Device,
  type Engine,
  createOps,
  fastestPrecision,
  loadEngine,
} from '@parlance/engine';
import { BatchPreparer } from './batches.js';
import { createLosses, lossSettingsFor } from './losses/index.js';
import type { Network, NetworkContext } from './network.js';
import { createAdhominem } from './networks/adhominem/network.js';
import { createLuar } from './networks/luar/network.js';
import { createPluginNetwork } from './networks/plugin.js';
import { Objective } from './objective.js';
import { type Plugin, findInPlugins, loadPlugins } from './plugins.js';
import type { NeuralRecipe } from './schema.js';
import { Trainer } from './trainer.js';

export interface AssemblyOptions extends TaskOptions, Pick<CompileOptions, 'onTrace'> {
  /** Already normalised. Only its `train` split is learned from. */
  corpus: Corpus;
  seed: number;
  device?: Device;
  threads?: number;
}

export interface Assembly {
  engine: Engine;
  objective: Objective;
  sampler: Sampler;
  preparer: BatchPreparer;
  /** The caller disposes of it. */
  trainer: Trainer;
  /** What the bits depend on besides the seed. */
  environment: string;
}

function createNetwork(
  { encoder }: NeuralRecipe,
  context: NetworkContext,
  plugins: Plugin[],
): Promise<Network> {
  switch (encoder.kind) {
    case 'adhominem':
      return createAdhominem(encoder, context);
    case 'luar':
      return createLuar(encoder, context);
    case 'plugin':
      return createPluginNetwork(encoder, context, plugins);
  }
}

function createSampler(
  { sampler }: NeuralRecipe,
  { corpus, seed }: AssemblyOptions,
  rows: number[],
  plugins: Plugin[],
): Sampler {
  switch (sampler.kind) {
    case 'pairs':
      return pairSampler(corpus, rows, sampler, seed);
    case 'speakers':
      return speakerSampler(corpus, rows, sampler, seed);
    case 'plugin':
      return findInPlugins(plugins, 'samplers', sampler.name)(corpus, rows, sampler.settings, seed);
  }
}

export async function assemble(recipe: NeuralRecipe, options: AssemblyOptions): Promise<Assembly> {
  const { corpus, seed, device = 'cpu', onTrace } = options;
  const { training } = recipe;
  const lossSettings = lossSettingsFor(recipe.losses, recipe.sampler.kind);
  const rows = corpus.rowsIn('train').filter((row) => corpus.entries[row].speaker !== undefined);
  if (rows.length === 0) throw new InputError(`${corpus.name} has no training documents with a speaker.`);
  const plugins = await loadPlugins(recipe.plugins);
  const engine = await loadEngine(options);

  const network = await createNetwork(
    recipe,
    { ...options, rows, random: new Random(seed, 'encoder') },
    plugins,
  );
  const sampler = createSampler(recipe, options, network.rows ?? rows, plugins);
  const topicNames = [...new Set(rows.flatMap((row) => corpus.entries[row].topic ?? []))];
  const topics = new Map(topicNames.map((topic, index) => [topic, index]));
  const lossContext = {
    dimension: network.dimension,
    topicCount: topics.size,
    random: new Random(seed, 'losses'),
  };
  const losses = createLosses(lossSettings, lossContext, plugins);

  const precision = training.precision === 'auto' ? fastestPrecision(device) : training.precision;
  const mode = training.mode !== 'auto' ? training.mode : device === 'gpu' ? 'xla' : 'compiled';
  const objective = new Objective(createOps(engine, precision), network, losses);
  return {
    engine,
    objective,
    sampler,
    preparer: new BatchPreparer(corpus, network, {
      losses: lossSettings,
      chunkSize: training.chunkSize,
      seed,
      topics,
    }),
    trainer: new Trainer(engine, objective, recipe.optimiser, { mode, onTrace }),
    environment: `${device}, ${precision}, ${engine.threads} ${engine.threads === 1 ? 'thread' : 'threads'}`,
  };
}
