// What every step of fitting is given.
import { InputError, type TaskOptions } from '@parlance/core';
import { type Corpus, type Normalisation, type Split, type Trial, withSplits } from '@parlance/data';
import type { Device } from '@parlance/engine';
import type { LoadOptions } from '@parlance/models';
import type { Team } from '../neural/fit.js';
import type { TermFilter } from './proper-names.js';
import { type TrialSet, drawnTrials, givenTrials } from './trial-set.js';
import { withFittingSplits } from './splits.js';

/** The corpus that a model is fitted on, and where the work runs. */
export interface FitOptions extends TaskOptions {
  /** Without splits, it is split by speaker. Its test split is never read. */
  corpus: Corpus;
  /** 0 by default. */
  seed?: number;
  /** The trials for selection and calibration. By default they are drawn from the dev split. */
  devTrials?: readonly Trial[];
  /** The trials that an `mlp` or `compression` scorer is fitted on. By default they are drawn from the train split. */
  trainTrials?: readonly Trial[];
  device?: Device;
  threads?: number;
  /** Where a neural encoder keeps its checkpoints, and resumes from. Without it none are written. */
  checkpointFolder?: string;
  /** A trained model that each network of the recipe starts from. */
  from?: string;
  /** For members and frozen encoders that come from plugins. */
  plugins?: LoadOptions['plugins'];
  allowChangedPlugin?: boolean;
  encoderLoaders?: LoadOptions['encoderLoaders'];
}

export interface FitContext extends FitOptions {
  /** Has train and dev splits. */
  corpus: Corpus;
  /** Of the corpus as it was given. */
  corpusHash: string;
  seed: number;
  dev: TrialSet;
  stopAfterEpoch?: number;
  /** The run's other workers, if it has any. */
  team?: Team;
  /** What fusions have done to `corpus` so far. The other workers do the same to theirs. */
  normalisations?: Normalisation[];
  /** Which terms a vocabulary may hold. */
  isKept?: TermFilter;
  logMetrics?: (metrics: Record<string, number>, step: number) => void;
}

/** `splits` are those that an earlier part of the run made, one for each row. */
export async function prepareContext(
  options: FitOptions,
  splits?: readonly (Split | undefined)[],
): Promise<FitContext> {
  const { seed = 0, devTrials } = options;
  checkWholeNumber('seed', seed, 0);
  checkWholeNumber('number of threads', options.threads, 1);
  const corpus = splits
    ? withSplits(options.corpus, splits)
    : withFittingSplits(options.corpus, devTrials, options);
  const dev = devTrials ? givenTrials(corpus, devTrials, 'dev') : await drawnTrials(corpus, 'dev', options);
  return { ...options, corpus: dev.corpus, corpusHash: options.corpus.hash(), seed, dev };
}

export function checkWholeNumber(name: string, value: number | undefined, least: number): void {
  if (value !== undefined && !(Number.isSafeInteger(value) && value >= least)) {
    throw new InputError(`The ${name} must be a whole number, ${least} or more, not ${value}.`);
  }
}
