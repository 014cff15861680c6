// AUC on parts of the trials: matched on a label, within one value of it, and by length.
import { groupBy } from '@parlance/core';
import type { DocumentEntry, ScoredTrial } from '@parlance/data';
import { type BootstrapOptions, type LevelResult, evaluateScores } from '@parlance/eval';

/** A labelled trial with what the corpus knows of its two documents. */
export interface AuditTrial extends ScoredTrial {
  sides: [DocumentEntry, DocumentEntry];
}

export type AucResult = Pick<LevelResult, 'level' | 'positives' | 'negatives' | 'auc' | 'aucInterval'>;

export interface Slice {
  kind: 'all' | 'matched' | 'gender' | 'length' | 'swapped';
  name: string;
  levels: AucResult[];
}

/** A figure from fewer trials of either class is noise, and is left out. */
export const MIN_TRIALS = 5;
const MAX_GENDERS = 8;

export function aucByLevel(trials: readonly ScoredTrial[], options: BootstrapOptions): AucResult[] {
  const enough = [...groupBy(trials, ({ level }) => level ?? 'all').values()].filter((group) => {
    const positives = group.filter(({ same }) => same).length;
    return Math.min(positives, group.length - positives) >= MIN_TRIALS;
  });
  if (enough.length === 0) return [];
  const bare = enough
    .flat()
    .map((trial) => ({ ...trial, llr: undefined, probability: undefined, domain: undefined }));
  return evaluateScores(bare, options).levels.map(({ level, positives, negatives, auc, aucInterval }) => ({
    level,
    positives,
    negatives,
    auc,
    aucInterval,
  }));
}

/** The values of a label among the trials' documents, in order. */
export function valuesOf(trials: readonly AuditTrial[], label: 'gender' | 'role' | 'topic'): string[] {
  return [...new Set(trials.flatMap(({ sides }) => sides.flatMap((side) => side[label] ?? [])))].sort();
}

export function slicesOf(trials: readonly AuditTrial[], options: BootstrapOptions): Slice[] {
  const slices: Slice[] = [];
  const add = (kind: Slice['kind'], name: string, keep: (trial: AuditTrial) => boolean): void => {
    const levels = aucByLevel(trials.filter(keep), options);
    if (levels.length > 0) slices.push({ kind, name, levels });
  };

  add('all', 'all trials', () => true);
  for (const label of ['gender', 'role'] as const) {
    const values = valuesOf(trials, label);
    if (values.length < 2) continue;
    add(
      'matched',
      `same ${label}`,
      ({ sides: [left, right] }) => left[label] !== undefined && left[label] === right[label],
    );
    if (label !== 'gender' || values.length > MAX_GENDERS) continue;
    for (const value of values)
      add('gender', `both ${value}`, ({ sides }) => sides.every(({ gender }) => gender === value));
  }

  const shorter = ({ sides }: AuditTrial): number => Math.min(sides[0].wordCount, sides[1].wordCount);
  const lengths = Float64Array.from(trials, shorter).sort();
  const starts = [...new Set([0, 1, 2].map((third) => lengths[Math.floor((third * lengths.length) / 3)]))];
  if (starts.length < 2) return slices;
  starts.forEach((start, index) => {
    const end = starts[index + 1] ?? lengths[lengths.length - 1] + 1;
    add(
      'length',
      `shorter side ${start}–${end - 1} words`,
      (trial) => shorter(trial) >= start && shorter(trial) < end,
    );
  });
  return slices;
}
