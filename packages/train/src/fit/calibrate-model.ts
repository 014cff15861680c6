// Refits a model's calibration on labelled texts of a new domain. Its scores do not change.
import { InputError, type TaskOptions, checkSettings } from '@parlance/core';
import type { Corpus, Split, Trial } from '@parlance/data';
import { type Model, type StoredModel, rowsOfTrials, scoreTrials } from '@parlance/models';
import { normalised } from '../data/corpus-views.js';
import { textStatistics } from '../calibration/text-statistics.js';
import { hashSpeakers } from './training-record.js';
import {
  type CalibrationSettings,
  calibrationSchema,
  fitCalibration,
} from '../calibration/fit-calibration.js';
import { drawnTrials, givenTrials } from '../data/trial-set.js';

export interface CalibrateOptions extends TaskOptions, Partial<CalibrationSettings> {
  /** By default, trials are drawn from `split`. */
  trials?: readonly Trial[];
  /** By default dev, or the whole of a corpus that has no splits. */
  split?: Split;
  /** Accept speakers that the model was trained on. */
  allowSeen?: boolean;
}

export async function calibrateModel(
  model: Model,
  corpus: Corpus,
  options: CalibrateOptions = {},
): Promise<{ model: StoredModel; metrics: Record<string, number> }> {
  const { stored } = model;
  const { prior = stored.calibration?.prior, folds, answers: rule = stored.answers?.kind } = options;
  const settings = checkSettings(calibrationSchema, { prior, folds, answers: rule }, 'The calibration');
  if (settings.answers === 'rescale' && stored.scorer.kind !== 'cosine') {
    throw new InputError(
      `Rescaled answers need the cosine scorer, and this model has ${stored.scorer.kind}.`,
    );
  }
  const split = options.split ?? (corpus.entries.some((entry) => entry.split) ? 'dev' : undefined);
  const set = options.trials
    ? givenTrials(corpus, options.trials)
    : await drawnTrials(corpus, split, options);
  const rows = rowsOfTrials(set.corpus, set.trials);
  const speakers = [...new Set(rows.flatMap((row) => set.corpus.entries[row].speaker ?? []))];
  const seen = model.seenSpeakers(speakers).length;
  if (seen > 0 && !options.allowSeen) {
    throw new InputError(
      `The model was trained on ${seen} of these ${speakers.length} speakers, so its likelihood ratios would be too ` +
        'confident. Calibrate on other speakers, or pass --allow-seen.',
    );
  }

  const scores = (await scoreTrials(model, set.corpus, set.trials, options)).map(({ score }) => score);
  const { calibration, answers, metrics } = fitCalibration(set, scores, settings, options);
  const { training } = stored;
  return {
    metrics,
    model: {
      ...stored,
      calibration: { ...calibration, corpusHash: corpus.hash() },
      answers,
      // The texts that the likelihood ratios now hold for are the ones that a new text should resemble.
      training: training && {
        ...training,
        speakers: {
          ...training.speakers,
          dev: hashSpeakers(training.speakers.salt, speakers, training.speakers.dev),
        },
        text: await textStatistics(normalised(set.corpus, stored.normalisation), rows, options),
        metrics,
      },
    },
  };
}
