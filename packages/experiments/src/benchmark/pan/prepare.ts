// Turns PAN's training pairs into a split corpus with fixed dev pairs, and finds the pairs to answer.
import { InputError } from '@parlance/core';
import { type Corpus, type Trial, assignSplits, makeTrials, withSplits } from '@parlance/data';
import type { Job } from '../job.js';
import { dataOf, readSource } from '../sources.js';
import type { PanConfig } from './config.js';

export const PAIR_SETS = ['dev', 'test'] as const;
export type PairSetName = (typeof PAIR_SETS)[number];

export interface PairSet {
  corpus: Corpus;
  /** Every test pair has an id. */
  pairs: Trial[];
}

export type PanData = Record<PairSetName, PairSet>;

/** The supplied training pairs are dissolved: their texts are split anew, and paired anew in every epoch. */
export async function preparePan(config: PanConfig, job: Job): Promise<PanData> {
  const { kind, dev, test, pairs: level } = config.split;
  const { seed } = job;
  const { onWarning } = job.task;
  const { corpus: source } = await readSource(dataOf(config.data), { format: 'pan' }, job);
  const corpus = withSplits(
    source,
    assignSplits(source, { kind, dev, test: config.test ? 0 : test, seed, onWarning }),
  );
  const draw = (split: PairSetName): Trial[] =>
    makeTrials(corpus, { split, levels: [level], seed, onWarning });
  const devSet = { corpus, pairs: draw('dev') };
  if (!config.test) {
    return {
      dev: devSet,
      test: { corpus, pairs: draw('test').map((pair, index) => ({ ...pair, id: `pair-${index + 1}` })) },
    };
  }
  const given = await readSource(config.test, { format: 'pan' }, job);
  if (given.pairs.length === 0)
    throw new InputError(
      `test: ${config.test.join(', ')} holds no pairs. Name PAN's pairs.jsonl, or its folder.`,
    );
  return { dev: devSet, test: given };
}
