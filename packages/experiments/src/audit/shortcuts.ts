// Scorers that know nothing of style. Each says "same speaker" when two documents are alike in one respect.
import type { DocumentEntry } from '@parlance/data';
import { type BootstrapOptions, type Difference, type LevelName, compareScores } from '@parlance/eval';
import { type AuditTrial, valuesOf } from './slices.js';
import type { TopicOverlap } from './topic-overlap.js';

export interface Shortcut {
  name: 'chance' | 'gender' | 'role' | 'length' | 'topic label' | 'topic overlap';
  levels: {
    level: LevelName;
    auc: number;
    /** The model's AUC minus the shortcut's, on shared resamples. */
    modelLead: Pick<Difference, 'difference' | 'interval'>;
  }[];
}

type Scorer = (left: DocumentEntry, right: DocumentEntry) => number;

export function shortcutsOf(
  trials: readonly AuditTrial[],
  overlap: TopicOverlap,
  options: BootstrapOptions,
): Shortcut[] {
  const agreementOn = (label: 'gender' | 'role' | 'topic'): Scorer | undefined => {
    if (valuesOf(trials, label).length < 2) return undefined;
    return (left, right) =>
      left[label] === undefined || right[label] === undefined ? 0.5 : Number(left[label] === right[label]);
  };
  const scorers: [Shortcut['name'], Scorer | undefined][] = [
    ['chance', () => 0],
    ['gender', agreementOn('gender')],
    ['role', agreementOn('role')],
    ['length', (left, right) => -Math.abs(Math.log1p(left.wordCount) - Math.log1p(right.wordCount))],
    ['topic label', agreementOn('topic')],
    ['topic overlap', (left, right) => overlap(left.id, right.id)],
  ];
  const own = trials.map((trial) => ({ ...trial, llr: undefined }));
  return scorers.flatMap(([name, scorer]) => {
    if (!scorer) return [];
    const rescored = own.map((trial) => ({ ...trial, score: scorer(...trial.sides) }));
    const levels = compareScores(own, rescored, options).map(
      ({ level, auc: { second, difference, interval } }) => ({
        level,
        auc: second,
        modelLead: { difference, interval },
      }),
    );
    return [{ name, levels }];
  });
}
