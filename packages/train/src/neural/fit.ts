// Trains a neural encoder: epochs of freshly drawn batches, selection on dev, and checkpoints to resume from.
import { InputError, Random, TrainingError, reportProgress } from '@parlance/core';
import type { Batch, Corpus, Normalisation, Trial } from '@parlance/data';
import { type Weights, toTensors } from '@parlance/engine';
import type { WorkerGroup } from '@parlance/engine/internal';
import { type Assembly, type AssemblyOptions, assemble } from './assemble.js';
import { type Position, loadCheckpoint, saveCheckpoint } from './checkpoints.js';
import { explainOutOfMemory } from './memory.js';
import { ownedBy, prefixed } from './objective.js';
import { scheduledRate } from './optimiser.js';
import type { NeuralRecipe } from './schema.js';
import { SELECTION_METRIC, type TrainedParts, measureOnDev, trainedParts } from './selection.js';
import { type StepOrder, takeStep } from './step.js';
import { openFitted } from './trained-encoders.js';
import { completed } from './trainer.js';

type Metrics = Record<string, number>;

/** Reading a step's loss waits for the device, so it is done only this often. */
const READ_EVERY_MS = 1000;

/** What a fit needs of the first worker. */
export interface Team {
  readonly group: WorkerGroup;
  /** Has the others assemble the same network. */
  announce(recipe: NeuralRecipe, options: NeuralFitOptions): void;
  /** Waits for that, and gives them this worker's state. */
  begin(assembly: Assembly, corpus: Corpus): Promise<void>;
  step(assembly: Assembly, order: StepOrder): Promise<void>;
}

export interface NeuralFitOptions extends AssemblyOptions {
  devTrials: readonly Trial[];
  /** Training resumes from the newest checkpoint there. Without a folder none are written. */
  checkpointFolder?: string;
  /** Called once for each epoch, with its number as the step. */
  logMetrics?: (metrics: Metrics, step: number) => void | Promise<void>;
  /** Pause when this many epochs are done. The schedule still spans all of the recipe's. */
  stopAfterEpoch?: number;
  /** The run's other workers, if it has any. */
  team?: Team;
  /** What fusions have done to the corpus before the recipe's own normalisation. The other workers repeat it. */
  normalisations?: Normalisation[];
}

export interface NeuralFit extends TrainedParts {
  /** The dev metrics of the best epoch, `best_epoch` and `epochs`. */
  metrics: Metrics;
  paused: boolean;
}

export async function fitNeuralEncoder(recipe: NeuralRecipe, options: NeuralFitOptions): Promise<NeuralFit> {
  const { team } = options;
  team?.announce(recipe, options);
  const assembly = await assemble(recipe, { ...options, group: team?.group });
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
  #unread: { step: number; rate: number }[] = [];
  #readAt = -Infinity;

  constructor(
    private readonly recipe: NeuralRecipe,
    private readonly assembly: Assembly,
    private readonly options: NeuralFitOptions,
  ) {
    const environment = assembly.environment + (options.team ? `, ${options.team.group.size} workers` : '');
    this.#position = {
      epoch: 0,
      batch: 0,
      step: 0,
      sums: {},
      environment,
      samplerVersion: assembly.sampler.version,
    };
  }

  async run(): Promise<NeuralFit> {
    const { stopAfterEpoch = Infinity, signal } = this.options;
    await this.#resume();
    if (!this.#isFinished()) await this.#tryEmbedding();
    await this.options.team?.begin(this.assembly, this.options.corpus);
    try {
      while (!this.#isFinished() && this.#position.epoch < stopAfterEpoch) await this.#runEpoch();
    } catch (error) {
      // Also when another worker was lost: this one still has the state after the last whole step.
      if (signal?.aborted && !(error instanceof TrainingError)) await this.#save();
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

  /** Dev is scored by other code than the step's. If that cannot run, it should fail now and not epochs later. */
  async #tryEmbedding(): Promise<void> {
    const { corpus, device, threads } = this.options;
    const { encoder } = trainedParts(this.assembly, this.assembly.trainer.modelWeights());
    const scorer = { kind: 'cosine', settings: {}, weights: {}, files: {} };
    const stored = {
      name: 'training',
      trimming: corpus.trimming,
      normalisation: 'none' as const,
      encoder,
      scorer,
    };
    const model = await openFitted(stored, { device, threads, plugins: this.recipe.plugins });
    await model.embed([{ utterances: ['hello there'] }]).finally(() => model.dispose());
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
    const { batches, counts } = assembly.sampler.epoch(
      this.#position.epoch,
      this.#position.samplerVersion ?? 1,
    );
    if (batches.length === 0)
      throw new InputError('The sampler gave no batches. It needs more speakers or documents.');
    while (this.#position.batch < batches.length) await this.#runStep(batches);
    this.#readResults();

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
    const { epoch, batch } = this.#position;
    const step = this.#position.step + 1;
    const rate = scheduledRate(recipe.optimiser, epoch + (batch + 0.5) / batches.length, epochs);
    const seed = new Random(options.seed, 'dropout', step).below(2 ** 31);
    const order = { batch: batches[batch], next: batches.at(batch + 1), step, rate, seed };
    await (options.team ? options.team.step(assembly, order) : takeStep(assembly, order, options.signal));
    this.#position = { ...this.#position, batch: batch + 1, step };
    this.#unread.push({ step, rate });
    if (performance.now() - this.#readAt > READ_EVERY_MS) this.#readResults();
    if (performance.now() - this.#savedAt > 1000 * checkpointSeconds) await this.#save();
    const readSteps = batch + 1 - this.#unread.length;
    const loss = readSteps > 0 ? `, loss ${(this.#position.sums.loss / readSteps).toFixed(4)}` : '';
    await reportProgress(options, {
      task: 'training',
      done: step,
      total: step - batch - 1 + (Math.min(epochs, options.stopAfterEpoch ?? epochs) - epoch) * batches.length,
      detail: `epoch ${epoch + 1}/${epochs}${loss}`,
    });
  }

  /** Adds the latest steps' results to the epoch's sums. Throws if one is not finite. */
  #readResults(): void {
    const { epoch, sums } = this.#position;
    const results = this.assembly.trainer.collect();
    for (const [index, { step, rate }] of this.#unread.splice(0).entries()) {
      const broken = Object.entries(results[index]).find(([, value]) => !Number.isFinite(value));
      if (broken) {
        throw new TrainingError(
          `Training diverged: the ${broken[0].replace('_', ' ')} is ${broken[1]} at step ${step} (epoch ${epoch + 1}). ` +
            `Lower optimiser.learningRate from ${this.recipe.optimiser.learningRate}, or set training.precision to float32.`,
        );
      }
      for (const [name, value] of Object.entries({ ...results[index], learning_rate: rate }))
        sums[name] = (sums[name] ?? 0) + value;
    }
    this.#readAt = performance.now();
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
    this.#readResults(); // So that no checkpoint holds weights that have diverged.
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
    const { environment } = this.#position;
    if (position.environment !== environment) {
      options.onWarning?.(
        `The run began with ${position.environment} and goes on with ${environment}, so its last digits will differ from an unbroken run's.`,
      );
    }
    assembly.trainer.restore(state);
    this.#position = { ...position, environment };
    this.#bestWeights = completed(bestWeights, assembly.objective.initialWeights());
    options.onMessage?.(`Resuming after step ${position.step}.`);
  }
}
