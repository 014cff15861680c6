// What defines a scorer. The built-in ones and a plugin's are written against these same types.
import type { TaskOptions } from '@parlance/core';
import type { Level, Trial } from '@parlance/data';
import type { InferenceOptions, StoredPart } from '@parlance/models';
import type { StoredScorer } from '@parlance/models/internal';
import type { z } from 'zod';
import type { SpeakerVector } from './two-covariance.js';

/** The train split, as the frozen encoder sees it. */
export interface ScorerContext extends TaskOptions {
  seed: number;
  encoder: StoredPart;
  /** The two-covariance layer that was trained with the encoder, if there is one. */
  bayes?: StoredPart;
  /** Where the encoder was trained, if in this process. A scorer that needs a runtime uses this one. */
  engine?: Pick<InferenceOptions, 'runtime' | 'device' | 'threads'>;
  /** The vectors of at most `limit` documents. A larger split is sampled, by speaker. */
  speakerVectors(limit: number): AsyncIterable<SpeakerVector>;
  /** At most about `limit` labelled trials, and their documents' vectors by id. */
  trials(
    level: Level | 'all',
    limit: number,
  ): Promise<{ vectors: Map<string, Float32Array>; trials: Trial[] }>;
}

/** What the model keeps of a scorer. */
export type FittedScorer = Partial<Omit<StoredPart, 'kind'>>;

export interface ScorerFitter<Settings = Record<string, unknown>> {
  /** Checks the recipe's settings, and fills in their defaults. */
  settings?: z.ZodType;
  /** Left out by a scorer that learns nothing. */
  fit?(settings: Settings, context: ScorerContext): FittedScorer | Promise<FittedScorer>;
}

/** `load` gets what `fit` gave, with the recipe's settings unless `fit` gave others. */
export interface ScorerPlugin extends ScorerFitter, StoredScorer {}
