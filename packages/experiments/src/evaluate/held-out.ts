// Keeps evaluation honest: which trials to use by default, and whether a model has met their speakers.
import { InputError, type TaskOptions, groupBy } from '@parlance/core';
import {
  type Corpus,
  type DocumentEntry,
  type Split,
  type Trial,
  type TrialOptions,
  makeTrials,
  withSplits,
} from '@parlance/data';
import { lastingSpeaker } from '@parlance/data/internal';
import type { Model } from '@parlance/models';
import { withModelSplits } from '@parlance/models/internal';

export interface HeldOutOptions extends TaskOptions, Pick<TrialOptions, 'seed' | 'match'> {
  /** `test` by default. */
  split?: Split;
  /** Accepts trials with speakers that the model was trained on. */
  allowSeen?: boolean;
}

/** Trials from a split. In a domain without splits, the test split is every speaker that the model has not met. */
export function heldOutTrials(model: Model, corpus: Corpus, options: HeldOutOptions): Trial[] {
  const { split = 'test', seed, match, onWarning } = options;
  const splitDomains = new Set(corpus.entries.filter((entry) => entry.split).map(({ domain }) => domain));
  const lacksSplits = ({ domain }: DocumentEntry): boolean => !splitDomains.has(domain);
  const trialsWith = (splitOf: (row: number) => Split | undefined): Trial[] => {
    const splits = corpus.entries.map((entry, row) => (lacksSplits(entry) ? splitOf(row) : entry.split));
    return makeTrials(withSplits(corpus, splits), { split, seed, match, onWarning });
  };
  if (!corpus.entries.some(lacksSplits)) return makeTrials(corpus, { split, seed, match, onWarning });
  if (options.allowSeen && split === 'test') return trialsWith(() => split);

  const recovered = withModelSplits(
    withSplits(
      corpus,
      corpus.entries.map(() => undefined),
    ),
    model,
  );
  const recoveredTrials = (): Trial[] => trialsWith((row) => recovered.entries[row].split);
  if (splitDomains.size > 0) return recoveredTrials();
  const countSpeakers = (entries: readonly DocumentEntry[]): number =>
    groupBy(entries, ({ speaker }) => speaker).size;
  const speakers = countSpeakers(corpus.entries);
  const unseen = countSpeakers(recovered.entries.filter((entry) => entry.split === 'test'));
  if (split === 'test' && unseen < speakers) {
    if (unseen < 2) {
      throw new InputError(
        `The model was trained or calibrated on ${speakers - unseen} of the ${speakers} speakers of ${corpus.name}, ` +
          'which leaves too few to test on. Use another corpus, or pass --allow-seen.',
      );
    }
    options.onMessage?.(
      `${corpus.name} has no splits: testing on its ${unseen} speakers that the model has not seen.`,
    );
  }
  if (speakers === 0)
    throw new InputError(
      `No document of ${corpus.name} has a speaker. Give speakers to ingest, or labelled trials with --trials.`,
    );
  return recoveredTrials();
}

export interface SeenSpeakers {
  /** How many of the trials' speakers the model was fitted on. */
  train: number;
  /** How many it was selected or calibrated on. */
  dev: number;
}

export function checkUnseen(
  model: Model,
  entries: readonly DocumentEntry[],
  options: HeldOutOptions,
): SeenSpeakers {
  const speakers = new Set(entries.flatMap((entry) => lastingSpeaker(entry) ?? []));
  const train = model.seenSpeakers(speakers, 'train');
  const dev = model.seenSpeakers(speakers, 'dev');
  if (train.length > 0) {
    const problem =
      `The model was trained on ${train.length} of the ${speakers.size} speakers in these trials, such as ` +
      `${JSON.stringify(train[0])}, so the figures say little about new speakers.`;
    if (!options.allowSeen) {
      throw new InputError(
        `${problem} Use test trials, or pass --allow-seen (also right if other people merely have the same ids).`,
      );
    }
    options.onWarning?.(problem);
  } else if (dev.length > 0) {
    options.onWarning?.(
      `The model was selected or calibrated on ${dev.length} of these ${speakers.size} speakers. ` +
        'Tune on such figures, and report those of the test split.',
    );
  }
  return { train: train.length, dev: dev.length };
}
