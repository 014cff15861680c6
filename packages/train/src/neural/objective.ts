// The encoder and the losses as pure functions of named weights. Names are "encoder/…" and "<loss>/…".
import type { Engine, Ops, Tensor, Tensors, Tfjs, Weights } from '@parlance/engine';
import { Dropout } from './dropout.js';
import { lanesOf } from './lanes.js';
import type { WeightedLoss } from './losses/index.js';
import type { Network } from './network.js';

export const ENCODER = 'encoder';

export function prefixed<T>(owner: string, named: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(named).map(([name, value]) => [`${owner}/${name}`, value]));
}

/** The entries whose names start with "owner/", without that prefix. */
export function ownedBy<T>(owner: string, named: Record<string, T>): Record<string, T> {
  const own = Object.entries(named).filter(([name]) => name.startsWith(`${owner}/`));
  return Object.fromEntries(own.map(([name, value]) => [name.slice(owner.length + 1), value]));
}

/** The gradient of the scalar `compute` for each named tensor. Zero for those that it does not use. */
export function gradientsOf(tf: Tfjs, named: Tensors, compute: () => Tensor): Tensors {
  const tensors = Object.values(named);
  const { grads } = tf.engine().gradients(compute, tensors, undefined, true);
  return Object.fromEntries(
    Object.keys(named).map((name, index) => [name, grads[index] ?? tf.zerosLike(tensors[index])]),
  );
}

export class Objective {
  constructor(
    readonly ops: Ops,
    readonly network: Network,
    readonly losses: readonly WeightedLoss[],
    /** Without it, the encoder is given no lanes. */
    private readonly engine?: Engine,
  ) {}

  initialWeights(): Weights {
    const ofLosses = this.losses.map(({ name, initialWeights = {} }) => prefixed(name, initialWeights));
    return Object.assign(prefixed(ENCODER, this.network.initialWeights), ...ofLosses) as Weights;
  }

  rateFactor(name: string): number {
    const isEncoders = name.startsWith(`${ENCODER}/`);
    return isEncoders ? (this.network.rateFactor?.(name.slice(ENCODER.length + 1)) ?? 1) : 1;
  }

  encode(weights: Tensors, inputs: Tensors, seed?: Tensor): Tensor {
    const { ops, engine } = this;
    const dropout = new Dropout(ops, seed);
    const pass = {
      ops,
      weights: ownedBy(ENCODER, weights),
      inputs,
      dropout,
      inLanes: engine && lanesOf(engine, dropout),
    };
    return this.network.forward(pass);
  }

  /** A vector: the weighted total, then each loss. */
  lossValues(weights: Tensors, vectors: Tensor, targets: Tensors, seed?: Tensor): Tensor {
    const { ops, losses } = this;
    const { tf } = ops;
    const { same, pairWeights, topics, maskRows } = targets;
    const pass = { ops, dropout: new Dropout(ops, seed), vectors, same, pairWeights, topics, maskRows };
    const values = losses.map((loss) => loss.value({ ...pass, weights: ownedBy(loss.name, weights) }));
    return tf.stack([tf.addN(values.map((value, index) => tf.mul(value, losses[index].weight))), ...values]);
  }

  /** Differentiates the total of `lossValues`, which `compute` must return. */
  differentiate(named: Tensors, compute: () => Tensor): { losses: Tensor; gradients: Tensors } {
    const { tf } = this.ops;
    const kept: Tensor[] = [];
    const gradients = gradientsOf(tf, named, () => {
      kept.push(tf.keep(compute()));
      return tf.reshape(tf.slice(kept[0], 0, 1), []);
    });
    const losses = tf.clone(kept[0]);
    tf.dispose(kept);
    return { losses, gradients };
  }
}
