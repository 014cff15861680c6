// AdamW (Loshchilov and Hutter 2019) with clipping and a schedule, as an update over explicit state.
import type { Tensor, Tensors, Tfjs } from '@parlance/engine';
import { z } from 'zod';

const fraction = z.number().min(0).lt(1);

export const optimiserSchema = z
  .strictObject({
    learningRate: z.number().positive().default(0.001),
    schedule: z.enum(['constant', 'linear', 'cosine']).default('constant'),
    /** Where the schedule ends. */
    finalRate: z.number().min(0).default(0),
    /** When it gets there. The default is training.epochs. */
    decayEpochs: z.number().positive().optional(),
    warmupEpochs: z.number().min(0).default(0),
    beta1: fraction.default(0.9),
    beta2: fraction.default(0.999),
    epsilon: z.number().positive().default(1e-8),
    /** Applies to matrices and embedding tables, not to biases or scales. */
    weightDecay: z.number().min(0).default(0),
    /** The largest gradient norm. 0 turns clipping off. */
    clipNorm: z.number().min(0).default(5),
    clipEach: z.enum(['tensor', 'model']).default('tensor'),
    /** Above 0, the model is a moving average of the weights, which keeps this share of itself at each step. */
    averaging: fraction.default(0),
  })
  .prefault({});

export type OptimiserSettings = z.output<typeof optimiserSchema>;

/** Each group has one tensor for each trained weight. `average` is empty without averaging. */
export type OptimiserState = Record<'weights' | 'firstMoments' | 'secondMoments' | 'average', Tensors>;

/** The rate after `epochsDone` epochs, fractions included. */
export function scheduledRate(settings: OptimiserSettings, epochsDone: number, epochs: number): number {
  const { learningRate, finalRate, warmupEpochs, decayEpochs = epochs } = settings;
  const progress = Math.min(epochsDone / decayEpochs, 1);
  const remaining = { constant: 1, linear: 1 - progress, cosine: (1 + Math.cos(Math.PI * progress)) / 2 }[
    settings.schedule
  ];
  const warmth = epochsDone < warmupEpochs ? epochsDone / warmupEpochs : 1;
  return warmth * (finalRate + (learningRate - finalRate) * remaining);
}

/** The numbers that change from step to step, and so must be inputs of a compiled update. `step` counts from 1. */
export function stepScalars(
  { beta1, beta2, epsilon, averaging }: OptimiserSettings,
  rate: number,
  step: number,
): Record<string, number> {
  const secondCorrection = Math.sqrt(1 - beta2 ** step);
  return {
    rate,
    correctedRate: (rate * secondCorrection) / (1 - beta1 ** step),
    correctedEpsilon: epsilon * secondCorrection,
    // Corrected like Adam's moments, so that the random first weights leave no trace in the average.
    averageShare: (1 - averaging) / (1 - averaging ** step),
  };
}

export function initialState(tf: Tfjs, settings: OptimiserSettings, weights: Tensors): OptimiserState {
  const each = (make: (weight: Tensor) => Tensor): Tensors =>
    Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, make(weight)]));
  return {
    weights,
    firstMoments: each(tf.zerosLike),
    secondMoments: each(tf.zerosLike),
    average: settings.averaging > 0 ? each(tf.clone) : {},
  };
}

export function update(
  tf: Tfjs,
  settings: OptimiserSettings,
  { state, gradients, scalars }: { state: OptimiserState; gradients: Tensors; scalars: Tensors },
  rateFactor: (name: string) => number,
): { state: OptimiserState; gradientNorm: Tensor } {
  const { beta1, beta2, weightDecay, clipNorm, clipEach } = settings;
  const names = Object.keys(state.weights);
  const squares = names.map((name) => tf.square(gradients[name]));
  const squaredNorms = squares.map((square) => tf.sum(square));
  const gradientNorm = tf.sqrt(tf.addN(squaredNorms));
  const blend = (old: Tensor, kept: number | Tensor, next: Tensor, added: number | Tensor): Tensor =>
    tf.add(tf.mul(old, kept), tf.mul(next, added));

  const next: OptimiserState = { weights: {}, firstMoments: {}, secondMoments: {}, average: {} };
  names.forEach((name, index) => {
    // Clipping and the rates are folded into scalars, which saves passes over the large tensors.
    const norm = clipEach === 'tensor' ? tf.sqrt(squaredNorms[index]) : gradientNorm;
    const clip = clipNorm > 0 ? tf.div(clipNorm, tf.maximum(norm, clipNorm)) : tf.scalar(1);
    const first = blend(state.firstMoments[name], beta1, gradients[name], tf.mul(clip, 1 - beta1));
    const second = blend(
      state.secondMoments[name],
      beta2,
      squares[index],
      tf.mul(tf.square(clip), 1 - beta2),
    );
    const direction = tf.div(first, tf.add(tf.sqrt(second), scalars.correctedEpsilon));
    const factor = rateFactor(name);
    const old = state.weights[name];
    const decayed =
      weightDecay > 0 && old.rank > 1
        ? tf.mul(old, tf.sub(1, tf.mul(scalars.rate, factor * weightDecay)))
        : old;
    next.weights[name] = tf.sub(decayed, tf.mul(direction, tf.mul(scalars.correctedRate, factor)));
    next.firstMoments[name] = first;
    next.secondMoments[name] = second;
    if (settings.averaging > 0) {
      next.average[name] = blend(
        state.average[name],
        tf.sub(1, scalars.averageShare),
        next.weights[name],
        scalars.averageShare,
      );
    }
  });
  return { state: next, gradientNorm };
}
