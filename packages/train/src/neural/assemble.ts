// Builds what a recipe names for a corpus: the network, the losses, the sampler and the compiled step.
import { InputError, Random } from '@parlance/core';
import type { Sampler } from '@parlance/data';
import {
  type CompileOptions,
  type Device,
  type Engine,
  createOps,
  fastestPrecision,
  loadEngine,
} from '@parlance/engine';
import type { StoredModel, StoredPart } from '@parlance/models';
import { loadPlugins } from '@parlance/models/internal';
import type { Plugins } from '../parts.js';
import { BatchPreparer } from './batches.js';
import { type NetworkOptions, createNetwork } from './create-network.js';
import { createLosses, lossSettingsFor } from './losses/index.js';
import { Objective } from './objective.js';
import { createSampler } from './samplers.js';
import type { NeuralRecipe } from './schema.js';
import { Trainer, type TrainerOptions } from './trainer.js';
import { takesUnlabelled } from './unlabelled.js';

export interface AssemblyOptions extends NetworkOptions, Pick<CompileOptions, 'onTrace'> {
  device?: Device;
  threads?: number;
  /** Fits the scorer by which an evaluation scores dev. */
  fitScorer?: (parts: { encoder: StoredPart; bayes?: StoredPart }) => Promise<StoredPart>;
  /** The workers that share each batch, if there are several. */
  group?: TrainerOptions['group'];
}

export interface Assembly {
  engine: Engine;
  objective: Objective;
  sampler: Sampler;
  plugins: Plugins;
  /** The models that training starts from. */
  parents: StoredModel[];
  preparer: BatchPreparer;
  /** Whether batches are padded to one of a few sizes. */
  fewShapes: boolean;
  /** The caller disposes of it. */
  trainer: Trainer;
  /** What the bits depend on besides the seed. */
  environment: string;
}

export async function assemble(recipe: NeuralRecipe, options: AssemblyOptions): Promise<Assembly> {
  const { corpus, seed, device = 'cpu', onTrace } = options;
  const { training } = recipe;
  const lossSettings = lossSettingsFor(recipe.losses, recipe.sampler.kind);
  const rows = corpus
    .rowsIn('train')
    .filter((row) => takesUnlabelled(recipe) || corpus.entries[row].speaker !== undefined);
  if (rows.length === 0) throw new InputError(`${corpus.name} has no training documents with a speaker.`);
  const plugins = await loadPlugins(recipe.plugins);
  const engine = await loadEngine(options);

  const { network, parents } = await createNetwork(recipe, rows, plugins, options);
  const sampler = createSampler(recipe.sampler, { corpus, rows: network.rows ?? rows, seed }, plugins);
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
  const fewShapes = mode === 'xla';
  const objective = new Objective(createOps(engine, precision), network, losses, engine);
  return {
    engine,
    objective,
    sampler,
    plugins,
    parents,
    preparer: new BatchPreparer(corpus, network, {
      losses: lossSettings,
      chunkSize: training.chunkSize,
      seed,
      topics,
      fewShapes,
      group: options.group,
    }),
    fewShapes,
    trainer: new Trainer(engine, objective, recipe.optimiser, { mode, onTrace, group: options.group }),
    environment: `${device}, ${precision}, ${engine.threads} ${engine.threads === 1 ? 'thread' : 'threads'}`,
  };
}
