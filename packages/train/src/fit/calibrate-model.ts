// Refits a model's calibration on labelled texts of a new domain. Its scores do not change.
import { InputError, type TaskOptions, checkSettings } from '@parlance/core';
import type { Corpus, Split, Trial } from '@parlance/data';
import { lastingSpeaker } from '@parlance/data/internal';
import type { Model, StoredModel } from '@parlance/models';
import { rowsOfTrials } from '@parlance/models/internal';
import { gatherEvidence, scoreEvidence } from '../calibration/evidence.js';
import { fitFamiliarSpeech } from '../calibration/familiar.js';
import {
  type CalibrationSettings,
  calibrationSchema,
  fitCalibration,
} from '../calibration/fit-calibration.js';
import { textStatistics } from '../calibration/text-statistics.js';
import { normalised, rewritten } from '../data/corpus-views.js';
import { drawnTrials, givenTrials } from '../data/trial-set.js';
import { hashSpeakers } from './training-record.js';

/** The trials that `calibrateModel` fits on, and its settings. */
export interface CalibrateOptions extends TaskOptions, Partial<CalibrationSettings> {
  /** By default, trials are drawn from `split`. */
  trials?: readonly Trial[];
  /** By default dev, or the whole of a corpus that has no splits. */
  split?: Split;
  /** Accept speakers that the model was trained on. */
  allowSeen?: boolean;
}

/** Fits a model's calibration anew on a corpus, and leaves its encoder and scorer as they are. */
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
  const speakers = [...new Set(rows.flatMap((row) => lastingSpeaker(set.corpus.entries[row]) ?? []))];
  const seen = model.seenSpeakers(speakers).length;
  if (seen > 0 && !options.allowSeen) {
    throw new InputError(
      `The model was trained on ${seen} of these ${speakers.length} speakers, so its likelihood ratios would be too ` +
        'confident. Calibrate on other speakers, or pass --allow-seen.',
    );
  }

  // The texts that the likelihood ratios now hold for are the ones that a new text should resemble.
  const trimmed = rewritten(set.corpus, (document) => model.trimDocument(set.corpus, document).utterances);
  const familiar = await fitFamiliarSpeech(
    trimmed,
    [...new Set([...rows, ...set.corpus.rowsIn('train')])],
    options,
  );
  const evidence = await gatherEvidence(set, familiar, options, (document) =>
    model.trimDocument(set.corpus, document),
  );
  const { description, metrics } = fitCalibration(
    evidence,
    await scoreEvidence(model, evidence, options),
    settings,
    { ...options, layoutCues: stored.lines && stored.calibration?.conditions?.layoutCues },
  );
  const { training } = stored;
  return {
    metrics,
    model: {
      ...stored,
      ...description,
      calibration: { ...description.calibration, corpusHash: corpus.hash() },
      // It decides the vectors of long texts, and those stay as they were.
      maxWords: stored.maxWords,
      training: training && {
        ...training,
        speakers: {
          ...training.speakers,
          dev: hashSpeakers(training.speakers.salt, speakers, training.speakers.dev),
        },
        text: await textStatistics(normalised(trimmed, stored.normalisation), rows, options),
        metrics,
      },
    },
  };
}
