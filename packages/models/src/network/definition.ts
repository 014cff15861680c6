// What defines a neural encoder. The built-in ones and a plugin's are written against these same types.
import type { Random, TaskOptions } from '@parlance/core';
import type { Corpus } from '@parlance/data';
import type { Arrays, Weights } from '@parlance/engine';
import type { Computation, Outputs, Pass, Session, Value } from '@parlance/engine/network';
import type { z } from 'zod';
import type { Attention, Encoder, InferenceOptions, StoredPart, Transcript } from '../parts.js';

/** The randomness of one training batch. */
export interface Draw {
  /** For choices that hold for the whole batch. Every chunk of a batch gets the same stream. */
  batch: Random;
  /** One stream for each transcript, so that splitting a batch into chunks changes nothing. */
  each: Random[];
  /** Transcripts 2k and 2k + 1 should share their dropout masks. */
  sharePairMasks: boolean;
  /** The place of the first transcript in the whole batch. Absent means 0. */
  first?: number;
  /** Each new set of shapes takes long to compile, as under XLA, so pad to at most four (`roundUpToShare`). */
  fewShapes?: boolean;
}

/** The way from text to vectors, given the weights. */
export interface Network {
  /** The length of a vector. */
  dimension: number;
  /** The arrays that `prepare` gives. A name in a shape stands for a size that varies. */
  inputs: Computation['inputs'];
  /** What `forward` gives besides `vector`. An exported file has these too. */
  outputs?: Computation['outputs'];
  /**
   * Text to arrays. `draw` is given in training only, for cropping and other augmentation. Training compiles each
   * new set of shapes, so keep to a few there.
   */
  prepare(transcripts: readonly Transcript[], draw?: Draw): Arrays;
  /** The vectors, [transcripts, dimension]: alone, or as `vector` beside the other outputs. */
  forward(pass: Pass): Value | Outputs;

  /** The words of a text that `prepare` leaves out. Give it if there can be any, so that users are told. */
  unreadWords?(transcript: Transcript): number;
  attention?(transcript: Transcript, session: Session): Promise<Attention>;
  /** Stored weights are checked against these. */
  weightShapes?: Record<string, number[]>;
  /** What a user of the exported file needs besides the settings and the files. */
  exportNotes?: Record<string, unknown>;
  /** A quicker way to embed than passing padded batches through `forward`. */
  serve?(weights: Weights, options: InferenceOptions): Promise<Encoder>;
}

/** The training texts, and the randomness for an encoder's first weights. */
export interface NetworkContext extends TaskOptions {
  corpus: Corpus;
  /** The training rows. */
  rows: number[];
  /** For the initial weights. */
  random: Random;
}

/** What an encoder's `initialise` is given. */
export interface EncoderContext extends NetworkContext {
  /** The trained encoder that this one starts from, if there is one. */
  from?: StoredPart;
  /** Training will crop or re-cut the texts, so any word can come first in an utterance. */
  isAugmented: boolean;
  /** The encoder of a model or of a published checkpoint. The new model will count its speakers as seen. */
  readEncoder(source: string): Promise<StoredPart>;
}

/** An encoder before training. */
export interface Start<Stored = unknown> {
  weights: Weights;
  /** Text files that the model folder keeps, such as a vocabulary. */
  files?: Record<string, string>;
  /** What the model stores, if that is not the recipe's settings. */
  settings?: Stored;
  /** The training rows that are fit to learn from. The default is all. */
  rows?: number[];
  isFrozen?(weightName: string): boolean;
  /** `weights` already take over those of `context.from`. Otherwise Parlance copies them in. */
  isInherited?: boolean;
  /** Where training differs from use. `store` turns the trained weights into the model's. */
  training?: Partial<Pick<Network, 'prepare' | 'forward'>> & { store?: (trained: Weights) => Weights };
}

/** A neural encoder: its settings, its first weights and its network. */
export interface NetworkEncoder<Schema extends z.ZodType = z.ZodType, Stored = z.output<Schema>> {
  /** Checks the recipe's settings, and fills in their defaults. */
  settings: Schema;
  /** Checks the settings that a model stores, if they are others. */
  storedSettings?: z.ZodType<Stored>;
  /** Of a built-in encoder, the settings that name files, so that a relative path starts from the recipe's folder. */
  paths?: readonly string[];
  /** Other kinds of encoder that this one can start from. */
  startsFrom?: readonly string[];
  initialise(settings: z.output<Schema>, context: EncoderContext): Start<Stored> | Promise<Start<Stored>>;
  /** Called for training, and again whenever the model is loaded. */
  architecture(settings: Stored, files: Record<string, string>): Network | Promise<Network>;
}

/** Gives the definition back as it is. It lets TypeScript work out the settings' type from their schema. */
export function defineEncoder<Schema extends z.ZodType, Stored = z.output<Schema>>(
  definition: NetworkEncoder<Schema, Stored>,
): NetworkEncoder<Schema, Stored> {
  return definition;
}

/** What `forward` returned, by name. */
export function namedOutputs(result: Value | Outputs): Outputs {
  return Array.isArray(result.shape) ? { vector: result as Value } : (result as Outputs);
}

/** The network as the engine takes it. */
export function computationOf(name: string, network: Network): Computation {
  const vector = { shape: ['documents', network.dimension], description: "The document's vector" };
  return {
    name,
    inputs: network.inputs,
    outputs: { vector, ...network.outputs },
    forward: (pass) => namedOutputs(network.forward(pass)),
  };
}
