// The product's own training step, from text to updated weights.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Random, range, sum } from '@parlance/core';
import { openCorpus, withSplits } from '@parlance/data';
import {
  type Arrays,
  type ExecutionMode,
  type Precision,
  type Tensors,
  type Tfjs,
  type Weights,
  compile,
  toTensors,
} from '@parlance/engine';
import { encodeSafetensors } from '@parlance/models';
import { type NeuralRecipe, loadRecipe } from '@parlance/train';
import { type Assembly, assemble } from '../../../packages/train/src/neural/assemble.js';
import { lossSettingsFor, sharesPairMasks } from '../../../packages/train/src/neural/losses/index.js';
import { batchTargets } from '../../../packages/train/src/neural/losses/targets.js';
import type { PreparedBatch } from '../../../packages/train/src/neural/batches.js';
import { type Job, type Worker, clockOf } from '../job.js';

export interface Training extends Assembly {
  optimiser: NeuralRecipe['optimiser'];
  prepare(batch: number): PreparedBatch;
  /** Returns the loss. */
  step(batch: PreparedBatch): Promise<number>;
  /** How many programs have been traced. */
  compilations(): number;
}

/** The built-in recipe named by `job.work`. */
export async function assembleJob(
  job: Job,
  precision: Precision,
  mode: ExecutionMode | 'auto' = 'auto',
  dropout?: number,
): Promise<Training> {
  const luar = {
    'encoder.backbone': job.model,
    'encoder.episodeSize': 'fixed',
    'encoder.trainTokens': job.tokens,
    'sampler.speakers': job.batches[0].length / 2,
    ...(dropout !== undefined && { 'encoder.dropout': dropout }),
  };
  const set = { 'training.precision': precision, 'training.mode': mode, ...(job.work === 'luar' && luar) };
  const recipe = (await loadRecipe(job.work, { set })) as NeuralRecipe;
  const whole = await openCorpus(job.corpus!);
  const corpus = withSplits(
    whole,
    whole.entries.map(() => 'train'),
  );
  let traces = 0;
  const { device, threads } = job;
  const assembly = await assemble(recipe, { corpus, seed: 0, device, threads, onTrace: () => traces++ });
  await whole.close();

  const losses = lossSettingsFor(recipe.losses, recipe.sampler.kind);
  const sharePairMasks = sharesPairMasks(losses);
  const prepare = (batch: number): PreparedBatch => {
    const passages = job.batches[batch];
    const draw = {
      batch: new Random(batch),
      each: passages.map((_, index) => new Random(batch, index)),
      sharePairMasks,
      fewShapes: assembly.fewShapes,
    };
    return {
      size: passages.length,
      spans: [{ first: 0, count: passages.length }],
      chunks: [assembly.objective.network.prepare(passages, draw)],
      targets: batchTargets(
        passages.map(({ speaker }) => ({ id: '', speaker })),
        new Map(),
        losses,
        sharePairMasks,
      ),
    };
  };
  let steps = 0;
  const step = async (batch: PreparedBatch): Promise<number> => {
    const settings = { step: ++steps, rate: recipe.optimiser.learningRate, seed: steps };
    return (await assembly.trainer.step(batch, settings)).loss;
  };
  await writeStart(job, assembly.objective);
  return { ...assembly, optimiser: recipe.optimiser, prepare, step, compilations: () => traces };
}

/** The LUAR peer reads its backbone by itself. The AdHominem peer needs every weight, and the vocabulary. */
async function writeStart(job: Job, objective: Assembly['objective']): Promise<void> {
  const needed = Object.entries(objective.initialWeights()).filter(
    ([name]) => job.work === 'adhominem' || name.includes('/head.'),
  );
  await writeFile(join(job.folder, 'weights.safetensors'), encodeSafetensors(Object.fromEntries(needed)));
  if (job.work !== 'adhominem') return;
  const { settings, files } = objective.network.store(objective.network.initialWeights);
  const lists = JSON.parse(files['vocabulary.json']) as object;
  await writeFile(join(job.folder, 'vocabulary.json'), JSON.stringify({ ...settings, ...lists }));
}

export async function start(job: Job, precision: Precision): Promise<Worker> {
  const training = await assembleJob(job, precision);
  const weights = training.objective.initialWeights();
  let prepared: PreparedBatch;
  return {
    prepare: (batch) => void (prepared = training.prepare(batch)),
    run: async () => {
      if (!Number.isFinite(await training.step(prepared))) throw new Error('The loss is not finite.');
    },
    compilations: () => training.compilations(),
    results: () => lossAndGradientNorm(training),
    products: () => ({
      operations: job.batches.map((_, batch) =>
        operationsOf(job.work, weights, training.prepare(batch).chunks[0]),
      ),
      rate: matrixProductRate(training.engine.tf, clockOf(job)),
    }),
  };
}

/** At the first weights, without dropout. */
function lossAndGradientNorm({ engine, objective, prepare }: Training): number[][] {
  const { tf } = engine;
  const measure = compile(engine, ({ weights, inputs, targets }: Record<string, Tensors>) => {
    const { losses, gradients } = objective.differentiate(weights, () =>
      objective.lossValues(weights, objective.encode(weights, inputs), targets),
    );
    return {
      losses,
      norm: tf.sqrt(tf.addN(Object.values(gradients).map((each) => tf.sum(tf.square(each))))),
    };
  });
  const { chunks, targets } = prepare(0);
  const { losses, norm } = measure({
    weights: toTensors(tf, objective.initialWeights()),
    inputs: toTensors(tf, chunks[0]),
    targets: toTensors(tf, targets),
  });
  return [[losses.dataSync()[0]], [norm.dataSync()[0]]];
}

/** A weight costs a multiplication and an addition for each row, once forward and twice backward. Padding is not counted. */
function operationsOf(work: Job['work'], weights: Weights, inputs: Arrays): number {
  const costOf = (prefix: string): number =>
    6 *
    sum(
      Object.entries(weights).map(([name, { values }]) =>
        name.startsWith(`encoder/${prefix}.`) && name.endsWith('.kernel') ? values.length : 0,
      ),
    );
  if (work === 'luar') {
    const spare = inputs.tokenCounts.values.length - 1;
    return costOf('layers') * sum(inputs.segments.values.map((segment) => Number(segment !== spare)));
  }
  const windows = sum(inputs.windowCounts.values);
  const tokens = sum(inputs.tokenCounts.values.subarray(0, windows));
  // The two word LSTMs multiply their input once for each distinct use of a word.
  const [rows, gates] = weights['encoder/word.forward.kernel'].shape;
  const repeats = inputs.uses ? tokens - new Set(inputs.uses.values).size : 0;
  return costOf('word') * tokens - 2 * 6 * (rows - gates / 4) * gates * repeats + costOf('window') * windows;
}

/** The best of several float32 products of two large matrices. */
function matrixProductRate(tf: Tfjs, now: () => number): number {
  const size = 2048;
  const matrix = tf.fill([size, size], 0.01);
  const seconds = range(5).map(() => {
    const begun = now();
    tf.tidy(() => tf.slice(tf.matMul(matrix, matrix), [0, 0], [1, 1]).dataSync());
    return now() - begun;
  });
  return (2 * size ** 3) / Math.min(...seconds);
}
