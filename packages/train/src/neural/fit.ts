// Trains a neural encoder: epochs of freshly drawn batches, selection on dev, and checkpoints to resume from.
import { InputError, Random, TrainingError, reportProgress } from '@parlance/core';
import type { Batch, Trial } from '@parlance/data';
import { type Weights, toTensors } from '@parlance/engine';
import { type Assembly, type AssemblyOptions, assemble } from './assemble.js';
import { type Position, loadCheckpoint, saveCheckpoint } from './checkpoints.js';
import { explainOutOfMemory } from './memory.js';
import { ownedBy, prefixed } from './objective.js';
import { scheduledRate } from './optimiser.js';
import type { NeuralRecipe } from './schema.js';
import { SELECTION_METRIC, type TrainedParts, measureOnDev, trainedParts } from './selection.js';

type Metrics = Record<string, number>;

export interface NeuralFitOptions extends AssemblyOptions {
  devTrials: readonly Trial[];
  /** Training resumes from the newest checkpoint there. Without a folder none are written. */
  checkpointFolder?: string;
  /** Called once for each epoch, with its number as the step. */
  logMetrics?: (metrics: Metrics, step: number) => void | Promise<void>;
  /** Pause when this many epochs are done. The schedule still spans all of the recipe's. */
  stopAfterEpoch?: number;
}

export interface NeuralFit extends TrainedParts {
  /** The dev metrics of the best epoch, `best_epoch` and `epochs`. */
  metrics: Metrics;
  paused: boolean;
}

export async function fitNeuralEncoder(recipe: NeuralRecipe, options: NeuralFitOptions): Promise<NeuralFit> {
  const assembly = await assemble(recipe, options);
  try {
    return await new Loop(recipe, assembly, options).run();
  } catch (error) {
    throw explainOutOfMemory(error, recipe);
  } finally {
    assembly.trainer.dispose();
  }
}

class Loop {
  #position: Position;
  #bestWeights: Weights = {};
  #savedAt = performance.now();

  constructor(
    private readonly recipe: NeuralRecipe,
    private readonly assembly: Assembly,
    private readonly options: NeuralFitOptions,
  ) {
    this.#position = { epoch: 0, batch: 0, step: 0, sums: {}, environment: assembly.environment };
  }

  async run(): Promise<NeuralFit> {
    const { stopAfterEpoch = Infinity, signal } = this.options;
    await this.#resume();
    try {
      while (!this.#isFinished() && this.#position.epoch < stopAfterEpoch) await this.#runEpoch();
    } catch (error) {
      if (signal?.aborted) await this.#save();
      throw error;
    }
    const paused = !this.#isFinished();
    const { epoch } = this.#position;
    // A pause between two evaluations needs a figure too. It is not recorded, so pausing changes nothing.
    if (!this.#position.best || (paused && !this.#isEvaluated(epoch))) {
      const weights = this.assembly.trainer.modelWeights();
      this.#keepIfBest(epoch, weights, await measureOnDev(this.recipe, this.assembly, weights, this.options));
    }
    const best = this.#position.best!;
    const metrics = { ...best.metrics, best_epoch: best.epoch, epochs: epoch };
    return { ...trainedParts(this.assembly, this.#bestWeights), metrics, paused };
  }

  #isFinished(): boolean {
    const { epochs, patience = Infinity } = this.recipe.training;
    const { epoch, best } = this.#position;
    return (
      epoch >= epochs || (best !== undefined && this.#isEvaluated(epoch) && epoch - best.epoch >= patience)
    );
  }

  #isEvaluated(epoch: number): boolean {
    const { epochs, evaluateEvery } = this.recipe.training;
    return epoch % evaluateEvery === 0 || epoch === epochs;
  }

  async #runEpoch(): Promise<void> {
    const { recipe, assembly, options } = this;
    const { batches, counts } = assembly.sampler.epoch(this.#position.epoch);
    if (batches.length === 0)
      throw new InputError('The sampler gave no batches. It needs more speakers or documents.');
    while (this.#position.batch < batches.length) await this.#runStep(batches);

    const epoch = this.#position.epoch + 1;
    const weights = assembly.trainer.modelWeights();
    const means = Object.entries(this.#position.sums).map(([name, total]): [string, number] => [
      `train/${name}`,
      total / batches.length,
    ]);
    const dev = this.#isEvaluated(epoch) ? await measureOnDev(recipe, assembly, weights, options) : undefined;
    const metrics: Metrics = {
      ...Object.fromEntries(means),
      ...prefixed('sampler', counts),
      ...this.#monitor(weights),
      ...dev,
    };
    await options.logMetrics?.(metrics, epoch);
    const isBest = dev !== undefined && this.#keepIfBest(epoch, weights, dev);
    this.#position = { ...this.#position, epoch, batch: 0, sums: {} };
    await this.#save();
    const score =
      SELECTION_METRIC in metrics
        ? `, dev AUC ${metrics[SELECTION_METRIC].toFixed(4)}${isBest ? ' (best)' : ''}`
        : '';
    options.onMessage?.(
      `epoch ${epoch}/${recipe.training.epochs}: loss ${metrics['train/loss'].toFixed(4)}${score}`,
    );
  }

  async #runStep(batches: Batch[]): Promise<void> {
    const { recipe, assembly, options } = this;
    const { epochs, checkpointSeconds } = recipe.training;
    const { epoch, batch, sums } = this.#position;
    const step = this.#position.step + 1;
    const rate = scheduledRate(recipe.optimiser, epoch + (batch + 0.5) / batches.length, epochs);
    const seed = new Random(options.seed, 'dropout', step).below(2 ** 31);
    const prepared = await assembly.preparer.prepare(batches[batch], step);
    const result = await assembly.trainer.step(prepared, { step, rate, seed, signal: options.signal });
    const broken = Object.entries(result).find(([, value]) => !Number.isFinite(value));
    if (broken) {
      throw new TrainingError(
        `Training diverged: the ${broken[0].replace('_', ' ')} is ${broken[1]} at step ${step} (epoch ${epoch + 1}). ` +
          `Lower optimiser.learningRate from ${recipe.optimiser.learningRate}, or set training.precision to float32.`,
      );
    }
    for (const [name, value] of Object.entries({ ...result, learning_rate: rate }))
      sums[name] = (sums[name] ?? 0) + value;
    this.#position = { ...this.#position, batch: batch + 1, step };
    if (performance.now() - this.#savedAt > 1000 * checkpointSeconds) await this.#save();
    await reportProgress(options, {
      task: 'training',
      done: step,
      total: step - batch - 1 + (Math.min(epochs, options.stopAfterEpoch ?? epochs) - epoch) * batches.length,
      detail: `epoch ${epoch + 1}/${epochs}, loss ${(sums.loss / (batch + 1)).toFixed(4)}`,
    });
  }

  /** Without dev trials, the latest weights count as the best. */
  #keepIfBest(epoch: number, weights: Weights, metrics: Metrics): boolean {
    const { best } = this.#position;
    if (best && metrics[SELECTION_METRIC] <= best.metrics[SELECTION_METRIC]) return false;
    this.#position.best = { epoch, metrics };
    this.#bestWeights = weights;
    return true;
  }

  #monitor(weights: Weights): Metrics {
    const { ops, losses } = this.assembly.objective;
    const metrics: Metrics = {};
    ops.tf.tidy(() => {
      for (const loss of losses) {
        const scalars = loss.monitor?.(ops, toTensors(ops.tf, ownedBy(loss.name, weights))) ?? {};
        for (const [name, scalar] of Object.entries(scalars)) metrics[name] = scalar.dataSync()[0];
      }
    });
    return metrics;
  }

  async #save(): Promise<void> {
    const { checkpointFolder } = this.options;
    if (checkpointFolder === undefined) return;
    const state = this.assembly.trainer.save();
    await saveCheckpoint(checkpointFolder, {
      position: this.#position,
      state,
      bestWeights: this.#bestWeights,
    });
    this.#savedAt = performance.now();
  }

  async #resume(): Promise<void> {
    const { assembly, options } = this;
    const checkpoint = options.checkpointFolder && (await loadCheckpoint(options.checkpointFolder, options));
    if (!checkpoint) return;
    const { position, state, bestWeights } = checkpoint;
    if (position.environment !== assembly.environment) {
      options.onWarning?.(
        `The run began with ${position.environment} and goes on with ${assembly.environment}, so its last digits will differ from an unbroken run's.`,
      );
    }
    assembly.trainer.restore(state);
    this.#position = { ...position, environment: assembly.environment };
    this.#bestWeights = bestWeights;
    options.onMessage?.(`Resuming after step ${position.step}.`);
  }
}
