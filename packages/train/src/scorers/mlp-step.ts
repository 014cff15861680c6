// One training step of the MLP head, Adam included. It is written in the network ops with its gradients spelt out, so
// that it needs no runtime but the one that made the vectors.
import { mean, softplus } from '@parlance/core';
import type { TensorData, Weights } from '@parlance/engine';
import {
  type Computation,
  type Outputs,
  type Pass,
  type Port,
  type SessionOptions,
  type Value,
  openSession,
} from '@parlance/engine/network';

const [FIRST_DECAY, SECOND_DECAY, EPSILON] = [0.9, 0.999, 1e-8];
/**
 * Subnormal numbers are very slow. Adding and subtracting `FLUSH` rounds a gradient below 1e-17 to zero, and the
 * floors, which are far below epsilon, keep the moments from decaying to subnormal sizes.
 */
const [FLUSH, FIRST_FLOOR, SECOND_FLOOR] = [1e-10, 1e-25, 1e-28];

/** `hidden` is [2 · dimension, units], `hiddenBias` [units], `output` [units, 1] and `outputBias` [1]. */
export type MlpWeights = Record<'hidden' | 'hiddenBias' | 'output' | 'outputBias', TensorData>;

export interface MlpExample {
  left: Float32Array;
  right: Float32Array;
  same: boolean;
}

export interface MlpTrainer {
  /** Returns the loss before the step: the mean cross-entropy plus penalty × Σ weight² / (2 × batch size). */
  step(batch: readonly MlpExample[]): Promise<number>;
  weights(): MlpWeights;
  dispose(): Promise<void>;
}

function step({ ops, inputs }: Pass): Outputs {
  const { pairs, same, share, decay, rate, hidden, hiddenBias, output, outputBias } = inputs;
  const transposed = (x: Value): Value => ops.transpose(x, [1, 0]);
  const flushed = (x: Value): Value => ops.sub(ops.add(x, FLUSH), FLUSH);
  const squared = (x: Value): Value => ops.sum(ops.sum(ops.mul(x, x), 1), 0, true);

  const active = ops.relu(ops.dense(pairs, hidden, hiddenBias)); // [batch, units]
  const logits = ops.dense(active, output, outputBias); // [batch, 1]
  const atLogits = flushed(ops.mul(ops.sub(ops.sigmoid(logits), same), share));
  const atHidden = ops.mul(ops.matMul(atLogits, output, true), ops.less(0, active));
  const gradients = {
    hidden: ops.add(ops.matMul(transposed(pairs), atHidden), ops.mul(hidden, decay)),
    hiddenBias: ops.sum(atHidden, 0),
    output: ops.add(ops.matMul(transposed(active), atLogits), ops.mul(output, decay)),
    outputBias: ops.sum(atLogits, 0),
  };

  const results: Outputs = { logits, squares: ops.add(squared(hidden), squared(output)) };
  const blend = (old: Value, news: Value, kept: number): Value =>
    ops.add(ops.mul(old, kept), ops.mul(news, 1 - kept));
  for (const [name, given] of Object.entries(gradients)) {
    const gradient = flushed(given);
    const first = blend(inputs[`${name}.first`], ops.add(gradient, FIRST_FLOOR), FIRST_DECAY);
    const second = blend(
      inputs[`${name}.second`],
      ops.add(ops.mul(gradient, gradient), SECOND_FLOOR),
      SECOND_DECAY,
    );
    results[`next.${name}`] = ops.sub(
      inputs[name],
      ops.div(ops.mul(first, rate), ops.add(ops.sqrt(second), EPSILON)),
    );
    results[`next.${name}.first`] = first;
    results[`next.${name}.second`] = second;
  }
  return results;
}

export async function openMlpTrainer(
  initial: MlpWeights,
  { learningRate, penalty }: { learningRate: number; penalty: number },
  options: SessionOptions,
): Promise<MlpTrainer> {
  const state: Weights = { ...initial };
  for (const [name, { shape, values }] of Object.entries(initial)) {
    for (const moment of ['first', 'second'])
      state[`${name}.${moment}`] = { shape, values: values.map(() => 0) };
  }
  const names = Object.keys(state);
  const [width] = initial.hidden.shape;
  const port = (...shape: Port['shape']): Port => ({ type: 'float32', shape });
  const statePorts = (prefix: string): Record<string, Port> =>
    Object.fromEntries(names.map((name) => [prefix + name, port(...state[name].shape)]));
  const computation: Computation = {
    name: 'mlp step',
    inputs: {
      pairs: port('batch', width),
      same: port('batch', 1),
      share: port(),
      decay: port(),
      rate: port(),
      ...statePorts(''),
    },
    outputs: { logits: port('batch', 1), squares: port(1), ...statePorts('next.') },
    forward: step,
  };
  const session = await openSession(computation, {}, options);

  const scalar = (value: number): TensorData => ({ shape: [], values: Float32Array.of(value) });
  let steps = 0;
  return {
    async step(batch) {
      const pairs = new Float32Array(batch.length * width);
      batch.forEach(({ left, right }, row) => {
        pairs.set(left, row * width);
        pairs.set(right, (row + 0.5) * width);
      });
      steps++;
      const inputs = {
        pairs: { shape: [batch.length, width], values: pairs },
        same: { shape: [batch.length, 1], values: Float32Array.from(batch, ({ same }) => Number(same)) },
        share: scalar(1 / batch.length),
        decay: scalar(penalty / batch.length),
        // Corrected for the moments' start at zero.
        rate: scalar((learningRate * Math.sqrt(1 - SECOND_DECAY ** steps)) / (1 - FIRST_DECAY ** steps)),
      };
      const results = await session.run({ ...inputs, ...state }, Object.keys(computation.outputs));
      for (const name of names) state[name] = results[`next.${name}`];
      const surprises = batch.map(({ same }, row) => softplus((same ? -1 : 1) * results.logits.values[row]));
      return mean(surprises) + (penalty * results.squares.values[0]) / (2 * batch.length);
    },
    weights: () => Object.fromEntries(Object.keys(initial).map((name) => [name, state[name]])) as MlpWeights,
    dispose: () => session.dispose(),
  };
}
