// The conditions under which a model is measured. Experiments share them, and each is computed once.
import type { Level, Trial } from '@parlance/data';
import type { Cut } from '../cuts.js';
import type { Experiment, SpeechConfig } from './config.js';
import { type SpeechData, levelsOf, withBothClasses } from './prepare.js';

export interface Condition {
  style: string;
  /** Applies to the training trials too. */
  cut?: Cut;
  /** The level of the training trials, if the model is fine-tuned. */
  tunedOn?: Level;
  /** Keeps the test trials whose sides both have this many utterances. */
  minUtterances?: number;
}

export function conditionKey({ style, cut, tunedOn, minUtterances }: Condition): string {
  return [style, cut?.part, cut?.utterances, tunedOn, minUtterances].join('/');
}

export function tuningLevels({ levels, trials }: SpeechData): Level[] {
  return levelsOf(trials.train).filter((level) => levels.includes(level));
}

export function lengthStyles({ length, styles }: SpeechConfig): string[] {
  return length.styles ?? Object.keys(styles);
}

/** Shortest first; the last is the whole transcript. */
export function lengthCuts({ length }: SpeechConfig): (Cut | undefined)[] {
  const counts = [...new Set(length.utterances)].sort((one, other) => one - other);
  return [...counts.map((utterances): Cut => ({ part: 'first', utterances })), undefined];
}

export function endConditions({ length: { ends } }: SpeechConfig, style: string): Condition[] {
  return (['first', 'last'] as const).map((part) => ({
    style,
    cut: { part, utterances: ends },
    minUtterances: 2 * ends,
  }));
}

export function conditionsOf(
  experiments: readonly Experiment[],
  style: string,
  config: SpeechConfig,
  data: SpeechData,
): Condition[] {
  const tunings = [undefined, ...tuningLevels(data)];
  const conditions = experiments.flatMap((experiment): Condition[] => {
    if (experiment === 'out-of-the-box') return [{ style }];
    if (experiment !== 'length') return tunings.map((tunedOn) => ({ style, tunedOn }));
    if (!lengthStyles(config).includes(style)) return [];
    const lengths = lengthCuts(config).flatMap((cut) => tunings.map((tunedOn) => ({ style, cut, tunedOn })));
    return [...lengths, ...endConditions(config, style)];
  });
  return [...new Map(conditions.map((condition) => [conditionKey(condition), condition])).values()];
}

export function testTrialsOf({ style, minUtterances }: Condition, { corpora, trials }: SpeechData): Trial[] {
  if (minUtterances === undefined) return trials.test;
  const corpus = corpora.get(style)!;
  const isLong = (id: string): boolean => corpus.entries[corpus.rowOf(id)!].utteranceCount >= minUtterances;
  return withBothClasses(trials.test.filter(({ left, right }) => isLong(left) && isLong(right)));
}

export function trainingTrialsOf({ tunedOn }: Condition, { trials }: SpeechData): Trial[] {
  return trials.train.filter(({ level }) => level === tunedOn);
}
