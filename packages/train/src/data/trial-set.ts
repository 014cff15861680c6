// The labelled trials on which a scorer is fitted, or a model is selected, fused and calibrated.
import { InputError, Random, type TaskOptions, groupBy } from '@parlance/core';
import {
  type Corpus,
  type Document,
  type Split,
  type Trial,
  halfOf,
  makeTrials,
  memoryCorpus,
} from '@parlance/data';
import { rowsOfTrials } from '@parlance/models/internal';
import { extended } from './corpus-views.js';

const MAX_HALVED_DOCUMENTS = 2000;
const MAX_DRAWN_TRIALS = 60_000;

export interface TrialSet {
  /** Holds every document that the trials name. */
  corpus: Corpus;
  /** Every one has `same`. Levels may share trials. */
  trials: Trial[];
}

/** Trials that the user chose, all within `split` if one is named. Where they lack `same`, the speakers supply it. */
export function givenTrials(corpus: Corpus, trials: readonly Trial[], split?: Split): TrialSet {
  const outside = rowsOfTrials(corpus, trials)
    .map((row) => corpus.entries[row])
    .find((entry) => split && entry.split !== split);
  if (outside) {
    const place = outside.split ? `the ${outside.split} split` : 'no split';
    throw new InputError(
      `The ${split} trials name "${outside.id}", which is in ${place} of ${corpus.name}. Make them with "parlance trials --split ${split}".`,
    );
  }
  const labelled = trials.map((trial, index) => {
    const [left, right] = [trial.left, trial.right].map((id) => corpus.entries[corpus.rowOf(id)!].speaker);
    if (trial.same === undefined && (left === undefined || right === undefined)) {
      throw new InputError(
        `Trial ${index + 1} does not say whether it has one speaker. Add a "same" column.`,
      );
    }
    return { ...trial, same: trial.same ?? left === right };
  });
  if (new Set(labelled.map(({ same }) => same)).size < 2) {
    throw new InputError('The trials must include both same-speaker and different-speaker pairs.');
  }
  return { corpus, trials: labelled };
}

/** The trials of a split. If none of its speakers recurs, the halves of each document stand in for two. */
export async function drawnTrials(
  corpus: Corpus,
  split: Split | undefined,
  options: TaskOptions,
): Promise<TrialSet> {
  try {
    return { corpus, trials: sampleTrials(makeTrials(corpus, { split }), MAX_DRAWN_TRIALS) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const rows = split ? corpus.rowsIn(split) : [...corpus.entries.keys()];
    const halves = (await corpus.read(rows.slice(0, MAX_HALVED_DOCUMENTS))).flatMap(halvesOf);
    let trials: Trial[];
    try {
      trials = makeTrials(memoryCorpus(halves), { levels: ['base'] });
    } catch {
      throw error;
    }
    options.onWarning?.(
      `${error.message} Halves of single documents are compared instead. They share their subject, so the ` +
        'figures and the likelihood ratios are too confident.',
    );
    return { corpus: extended(corpus, halves), trials };
  }
}

function halvesOf({ id, speaker, utterances }: Document): Document[] {
  return (['first', 'second'] as const).map((half) => ({
    id: `${half} half of ${id}`,
    speaker,
    utterances: halfOf(utterances, half),
  }));
}

/** About `limit` of the trials, with every level and class in its old proportion. */
export function sampleTrials(trials: readonly Trial[], limit: number): Trial[] {
  if (trials.length <= limit) return [...trials];
  return [...groupBy(trials, ({ level, same }) => `${level} ${same}`)].flatMap(([name, group]) =>
    new Random(0, 'sample of trials', name)
      .shuffled(group)
      .slice(0, Math.ceil((group.length * limit) / trials.length)),
  );
}

/** Equal for the same two documents in either order. */
export function pairKey({ left, right }: Trial): string {
  return JSON.stringify([left, right].sort());
}
