// What the sections of the speech benchmark's report are written from.
import type { Level } from '@parlance/data';
import { labelOf } from '../config-parts.js';
import type { Heading } from '../report/grid-tables.js';
import type { Experiment, SpeechConfig } from './config.js';
import type { SpeechData } from './prepare.js';
import type { Results } from './results.js';

export interface Study {
  config: SpeechConfig;
  data: SpeechData;
  results: Results;
}

export interface ModelHeading extends Heading {
  model: string;
}

/** The two ways of using a model. Fine-tuning is on the training trials of the level that is tested. */
export const USES = [
  { use: 'Out of the box', tunedFor: (): undefined => undefined },
  { use: 'Fine-tuned on the level', tunedFor: (level: Level): Level => level },
];

export function modelsIn({ config }: Study, experiment: Experiment): ModelHeading[] {
  return Object.keys(config.models)
    .filter((model) => config.models[model].experiments.includes(experiment))
    .map((model) => ({ model, label: labelOf(config.models, model) }));
}

export function stylesOf(
  { config }: Study,
  names = Object.keys(config.styles),
): { style: string; label: string }[] {
  return names.map((style) => ({ style, label: labelOf(config.styles, style) }));
}
