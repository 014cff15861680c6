// What the trainer needs of an encoder. Built-in encoders and plugins implement the same interface.
import type { Random, TaskOptions } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import type { Arrays, Ops, Tensor, Tensors, Weights } from '@parlance/engine';
import type { StoredPart, Transcript } from '@parlance/models';
import type { Dropout } from './dropout.js';

/** The randomness of one training batch. */
export interface Draw {
  /** For choices that hold for the whole batch. Every chunk of a batch gets the same stream. */
  batch: Random;
  /** One stream for each transcript, so that splitting a batch into chunks changes nothing. */
  each: Random[];
  /** Transcripts 2k and 2k + 1 should share their dropout masks. */
  sharePairMasks: boolean;
}

export interface ForwardPass {
  ops: Ops;
  weights: Tensors;
  inputs: Tensors;
  dropout: Dropout;
}

/** The maths of an encoder, given its weights. */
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

export interface NetworkContext extends TaskOptions {
  corpus: Corpus;
  /** The training rows. */
  rows: number[];
  /** For the initial weights. */
  random: Random;
}

/** The next size in a series that grows by `ratio`, so that a compiled step sees few shapes. */
export function roundUpToBucket(count: number, ratio: number): number {
  let size = 1;
  while (size < count) size = Math.ceil(size * ratio);
  return size;
}
