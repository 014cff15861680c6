// Trains the speech paper's head as scikit-learn's MLPClassifier does: Adam on cross-entropy, until the loss levels off.
import {
  InputError,
  Random,
  type TaskOptions,
  chunks,
  reportProgress,
  sigmoid,
  softplus,
} from '@parlance/core';
import type { Trial } from '@parlance/data';
import type { StoredPart } from '@parlance/models';
import { z } from 'zod';
import { Multiplier, type SparseRow, sparseRow } from '../algebra/products.js';
import { type AdamSettings, graphTrainer } from './mlp-graph.js';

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
    rateAt: (step) => (learningRate * Math.sqrt(1 - SECOND_DECAY ** step)) / (1 - FIRST_DECAY ** step),
  };
}

/** A small fit is not worth loading ONNX Runtime for, and sparse vectors are quicker without it. */
function suitsGraph(examples: readonly MlpExample[], dimension: number): boolean {
  const filled = examples.reduce((total, { left }) => total + left.indices.length, 0);
  return filled > 50_000 && filled > 0.2 * examples.length * dimension;
}

export function sparseTrainer(
  parameters: MlpParameters,
  penalty: number,
  optimiser: AdamSettings,
): MlpTrainer {
  const update = adam(parameters, optimiser);
  const multiplier = new Multiplier();
  return {
    step(batch) {
      const { loss, gradients } = mlpGradients(parameters, batch, penalty, multiplier);
      update(gradients);
      return loss;
    },
    parameters: () => parameters,
  };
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

/** The loss is the mean cross-entropy plus penalty × Σ weight² / (2 × batch size). Biases are not penalised. */
export function mlpGradients(
  parameters: MlpParameters,
  batch: readonly MlpExample[],
  penalty: number,
  multiplier: Multiplier,
): { loss: number; gradients: MlpParameters } {
  const { hiddenBias, output, outputBias } = parameters;
  const units = output.length;
  const [lefts, rights] = [batch.map(({ left }) => left), batch.map(({ right }) => right)];
  const fromLeft = multiplier.times(lefts, parameters.left, units); // [batch, units]
  const fromRight = multiplier.times(rights, parameters.right, units);
  const back = new Float32Array(batch.length * units); // [batch, units]
  const head = {
    hiddenBias: new Float32Array(units),
    output: new Float32Array(units),
    outputBias: new Float32Array(1),
  };
  const active = new Float64Array(units);
  let loss = 0;
  batch.forEach(({ same }, example) => {
    const start = example * units;
    let logit = outputBias[0];
    for (let unit = 0; unit < units; unit++) {
      active[unit] = Math.max(fromLeft[start + unit] + fromRight[start + unit] + hiddenBias[unit], 0);
      logit += active[unit] * output[unit];
    }
    loss += softplus(same ? -logit : logit) / batch.length;
    const error = (sigmoid(logit) - (same ? 1 : 0)) / batch.length;
    head.outputBias[0] += error;
    // An error this small changes nothing, and would fill the products with slow subnormal numbers.
    if (Math.abs(error) < 1e-20) return;
    for (let unit = 0; unit < units; unit++) {
      if (active[unit] === 0) continue;
      head.output[unit] += error * active[unit];
      head.hiddenBias[unit] += back[start + unit] = error * output[unit];
    }
  });
  const dimension = parameters.left.length / units;
  const gradients = {
    ...head,
    left: multiplier.transposedTimes(lefts, dimension, back, units),
    right: multiplier.transposedTimes(rights, dimension, back, units),
  };
  const decay = penalty / batch.length;
  for (const name of ['left', 'right', 'output'] as const)
    loss += addPenalty(gradients[name], parameters[name], decay);
  return { loss, gradients };
}

function addPenalty(gradient: Float32Array, weights: Float32Array, decay: number): number {
  let squares = 0;
  for (let index = 0; index < weights.length; index++) {
    squares += weights[index] * weights[index];
    gradient[index] += decay * weights[index];
  }
  return (decay * squares) / 2;
}

/** Returns the function that takes one step, in place. */
function adam(parameters: MlpParameters, optimiser: AdamSettings): (gradients: MlpParameters) => void {
  const states = Object.entries(parameters).map(([name, values]) => ({
    name: name as keyof MlpParameters,
    values,
    first: new Float64Array(values.length),
    second: new Float64Array(values.length),
  }));
  let step = 0;
  return (gradients) => {
    const rate = optimiser.rateAt(++step);
    for (const { name, values, first, second } of states) {
      const gradient = gradients[name];
      for (let index = 0; index < values.length; index++) {
        const slope = gradient[index];
        // The weights of dead units decay for ever; stopping at zero keeps them out of the subnormal range.
        if (Math.abs(slope) < 1e-25 && Math.abs(values[index]) < 1e-15) {
          values[index] = 0;
          continue;
        }
        first[index] = FIRST_DECAY * first[index] + (1 - FIRST_DECAY) * slope;
        second[index] = SECOND_DECAY * second[index] + (1 - SECOND_DECAY) * slope * slope;
        values[index] -= (rate * first[index]) / (Math.sqrt(second[index]) + EPSILON);
      }
    }
  };
}
