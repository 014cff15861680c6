// What the trainer needs of an encoder, on TensorFlow.
import type { Arrays, Ops, Tensor, Tensors, Weights } from '@parlance/engine';
import type { StoredPart, Transcript } from '@parlance/models';
import type { Draw } from '@parlance/models/plugin';
import type { Dropout } from './dropout.js';

/** What the forward function of an `ops.tf` encoder is given. */
export interface ForwardPass {
  ops: Ops;
  weights: Tensors;
  inputs: Tensors;
  dropout: Dropout;
}

/** The maths of an encoder that runs on TensorFlow only, and so may use `ops.tf`. */
export interface Architecture {
  dimension: number;
  /**
   * Text to arrays. `draw` is given in training only, for cropping and other augmentation. Each new set of shapes
   * is compiled once, so keep to a few (see `roundUpToBucket`).
   */
  prepare(transcripts: readonly Transcript[], draw?: Draw): Arrays;
  /** [transcripts, dimension]. It is traced, so it must not read tensors' values. */
  forward(pass: ForwardPass): Tensor;
}

export interface Network extends Architecture {
  initialWeights: Weights;
  /** Weights for which this gives 0 are frozen. The default is 1. */
  rateFactor?(weightName: string): number;
  /** The training rows that are long enough to learn from. The default is all. */
  rows?: number[];
  store(weights: Weights): StoredPart;
}
