// Trains the speech paper's head as scikit-learn's MLPClassifier does: Adam on cross-entropy, until the loss levels off.
import { InputError, Random, type TaskOptions, chunks, reportProgress } from '@parlance/core';
import type { Trial } from '@parlance/data';
import type { InferenceOptions, StoredPart } from '@parlance/models';
import { uniform } from '@parlance/models/plugin';
import { z } from 'zod';
import { type MlpExample, type MlpWeights, openMlpTrainer } from './mlp-step.js';

/** A step holds about ten copies of the weights. */
const MOST_WEIGHTS = 1e8;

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
/** The settings of `fitMlpScorer`. */
export type MlpOptions = TaskOptions &
  z.input<typeof settingsSchema> & {
    seed?: number;
    /** Where the steps run. By default, on ONNX Runtime and the processor. */
    engine?: Pick<InferenceOptions, 'runtime' | 'device' | 'threads'>;
  };

/** Fits the speech paper's head. `vectors` are by document id. Trials without `same` are refused. */
export async function fitMlpScorer(
  vectors: ReadonlyMap<string, Float32Array>,
  trials: readonly Trial[],
  options: MlpOptions = {},
): Promise<StoredPart> {
  const settings = settingsSchema.parse(options);
  const { units, epochs, batchSize, tolerance, patience } = settings;
  const { seed = 1 } = options;
  const examples = examplesOf(vectors, trials);
  const dimension = vectors.get(trials[0].left)!.length;
  if (2 * dimension * units > MOST_WEIGHTS) {
    throw new InputError(
      `A head of ${units} units on vectors of ${dimension} numbers is too large. Use fewer units.`,
    );
  }
  const initial = initialWeights(dimension, units, new Random(seed, 'mlp weights'));
  // On ONNX Runtime, one thread: the matrices are small, and the result is then the same whatever --threads says.
  const where = options.engine ?? { runtime: 'onnx', device: 'cpu', threads: 1 };
  const trainer = await openMlpTrainer(initial, settings, { ...options, ...where });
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
    await trainer.dispose();
  }
  const weights = trainer.weights();
  return {
    kind: 'mlp',
    settings,
    weights: { ...weights, output: { ...weights.output, shape: [units] } },
    files: {},
  };
}

function examplesOf(vectors: ReadonlyMap<string, Float32Array>, trials: readonly Trial[]): MlpExample[] {
  if (trials.some(({ same }) => same === undefined) || new Set(trials.map(({ same }) => same)).size < 2) {
    throw new InputError('A head needs labelled trials, both same-speaker and different-speaker.');
  }
  const vectorOf = (id: string): Float32Array => {
    const vector = vectors.get(id);
    if (!vector) throw new InputError(`A trial names the document "${id}", which has no vector.`);
    return vector;
  };
  return trials.map(({ left, right, same }) => ({
    left: vectorOf(left),
    right: vectorOf(right),
    same: same === true,
  }));
}

/** As scikit-learn draws them: the biases too are within Glorot's limit. */
function initialWeights(dimension: number, units: number, random: Random): MlpWeights {
  const [first, second] = [2 * dimension + units, units + 1].map((fans) => Math.sqrt(6 / fans));
  return {
    hidden: uniform([2 * dimension, units], first, random),
    hiddenBias: uniform([units], first, random),
    output: uniform([units, 1], second, random),
    outputBias: uniform([1], second, random),
  };
}
