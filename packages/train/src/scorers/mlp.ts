// Trains the speech paper's head as scikit-learn's MLPClassifier does: Adam on cross-entropy, until the loss levels off.
import { InputError, Random, type TaskOptions, chunks, reportProgress } from '@parlance/core';
import type { Trial } from '@parlance/data';
import type { StoredPart } from '@parlance/models';
import { z } from 'zod';
import { type SparseRow, sparseRow } from '../algebra/products.js';
import { graphTrainer } from './mlp-graph.js';
import { sparseTrainer } from './mlp-sparse.js';

const [FIRST_DECAY, SECOND_DECAY, EPSILON] = [0.9, 0.999, 1e-8];

export const mlpShape = {
  units: z.int().min(1).max(4096).default(100).describe('Hidden units.'),
  epochs: z.int().min(1).default(800).describe('The most epochs.'),
  batchSize: z.int().min(1).default(200),
  learningRate: z.number().positive().default(1e-3),
  penalty: z.number().min(0).default(1e-4).describe('The L2 penalty on weights.'),
  tolerance: z.number().min(0).default(1e-4).describe('The least fall in the loss that counts as progress.'),
  patience: z.int().min(1).default(11).describe('Stop after this many epochs without progress.'),
};
const settingsSchema = z.object(mlpShape);
export type MlpOptions = TaskOptions & z.input<typeof settingsSchema> & { seed?: number };

export interface MlpExample {
  left: SparseRow;
  right: SparseRow;
  same: boolean;
}

/** The two halves of the hidden layer are [dimension, units]. */
export type MlpParameters = Record<'left' | 'right' | 'hiddenBias' | 'output' | 'outputBias', Float32Array>;

export interface AdamSettings {
  firstDecay: number;
  secondDecay: number;
  epsilon: number;
  /** Adding and subtracting this rounds a gradient below 1e-17 to zero, before it becomes a slow subnormal number. */
  flush: number;
  /** These keep the moments above the subnormal range, and are far below epsilon. */
  firstFloor: number;
  secondFloor: number;
  /** The learning rate at a step from 1, with the corrections for the moments' bias. */
  rateAt(step: number): number;
}

/** The loss is the mean cross-entropy plus penalty × Σ weight² / (2 × batch size). Biases are not penalised. */
export interface MlpTrainer {
  /** Returns the batch's loss before the step. */
  step(batch: readonly MlpExample[]): number | Promise<number>;
  parameters(): MlpParameters;
  dispose?(): Promise<void>;
}

/** `vectors` are by document id. Trials without `same` are refused. */
export async function fitMlpScorer(
  vectors: ReadonlyMap<string, Float32Array>,
  trials: readonly Trial[],
  options: MlpOptions = {},
): Promise<StoredPart> {
  const settings = settingsSchema.parse(options);
  const { units, epochs, batchSize, learningRate, penalty, tolerance, patience } = settings;
  const { seed = 1 } = options;
  const examples = examplesOf(vectors, trials);
  const dimension = vectors.get(trials[0].left)!.length;
  const initial = initialParameters(dimension, units, new Random(seed, 'mlp weights'));
  const optimiser = adamSettings(learningRate);
  const trainer = suitsGraph(examples, dimension)
    ? await graphTrainer(initial, penalty, optimiser, options)
    : sparseTrainer(initial, penalty, optimiser);
  try {
    let best = Infinity;
    for (let epoch = 0, stalled = 0; epoch < epochs && stalled < patience; epoch++) {
      let loss = 0;
      for (const batch of chunks(new Random(seed, 'mlp order', epoch).shuffled(examples), batchSize)) {
        loss += ((await trainer.step(batch)) * batch.length) / examples.length;
      }
      stalled = loss > best - tolerance ? stalled + 1 : 0;
      best = Math.min(best, loss);
      await reportProgress(options, {
        task: 'fitting the head',
        done: epoch + 1,
        total: epochs,
        detail: `loss ${loss.toFixed(4)}`,
      });
    }
  } finally {
    await trainer.dispose?.();
  }
  const parameters = trainer.parameters();
  const hidden = new Float32Array(2 * dimension * units);
  hidden.set(parameters.left);
  hidden.set(parameters.right, dimension * units);
  const weights = {
    hidden: { shape: [2 * dimension, units], values: hidden },
    hiddenBias: { shape: [units], values: parameters.hiddenBias },
    output: { shape: [units], values: parameters.output },
    outputBias: { shape: [1], values: parameters.outputBias },
  };
  return { kind: 'mlp', settings, weights, files: {} };
}

export function adamSettings(learningRate: number): AdamSettings {
  return {
    firstDecay: FIRST_DECAY,
    secondDecay: SECOND_DECAY,
    epsilon: EPSILON,
    flush: 1e-10,
    firstFloor: 1e-25,
    secondFloor: 1e-28,
    rateAt: (step) => (learningRate * Math.sqrt(1 - SECOND_DECAY ** step)) / (1 - FIRST_DECAY ** step),
  };
}

/** A small fit is not worth loading ONNX Runtime for, and sparse vectors are quicker without it. */
function suitsGraph(examples: readonly MlpExample[], dimension: number): boolean {
  const filled = examples.reduce((total, { left }) => total + left.indices.length, 0);
  return filled > 50_000 && filled > 0.2 * examples.length * dimension;
}

function examplesOf(vectors: ReadonlyMap<string, Float32Array>, trials: readonly Trial[]): MlpExample[] {
  if (trials.some(({ same }) => same === undefined) || new Set(trials.map(({ same }) => same)).size < 2) {
    throw new InputError('A head needs labelled trials, both same-speaker and different-speaker.');
  }
  const rows = new Map<string, SparseRow>();
  const rowOf = (id: string): SparseRow => {
    const vector = vectors.get(id);
    if (!vector) throw new InputError(`A trial names the document "${id}", which has no vector.`);
    if (!rows.has(id)) rows.set(id, sparseRow(vector));
    return rows.get(id)!;
  };
  return trials.map(({ left, right, same }) => ({
    left: rowOf(left),
    right: rowOf(right),
    same: same === true,
  }));
}

function initialParameters(dimension: number, units: number, random: Random): MlpParameters {
  const glorot = (length: number, fans: number): Float32Array =>
    new Float32Array(length).map(() => (2 * random.uniform() - 1) * Math.sqrt(6 / fans));
  const hiddenFans = 2 * dimension + units;
  return {
    left: glorot(dimension * units, hiddenFans),
    right: glorot(dimension * units, hiddenFans),
    hiddenBias: glorot(units, hiddenFans),
    output: glorot(units, units + 1),
    outputBias: glorot(1, units + 1),
  };
}
