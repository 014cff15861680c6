// Splits labelled trials by level, and checks that each level can be measured.
import { InputError, type TaskOptions, groupBy } from '@parlance/core';
import { LEVELS, type Level, type Trial } from '@parlance/data';

/** Trials without a level are reported as `all`. */
export type LevelName = Level | 'all';

/** The levels that hold both classes, from the easiest. Others are left out with a warning. */
export function measurableLevels<T extends Trial>(
  trials: readonly T[],
  task: TaskOptions = {},
): [LevelName, T[]][] {
  const labelled = trials.filter(({ same }) => same !== undefined);
  if (labelled.length === 0) {
    throw new InputError(
      trials.length === 0
        ? 'There are no trials to evaluate.'
        : 'No trial says whether its speakers are the same. Evaluation needs a "same" column of 0 and 1.',
    );
  }
  if (labelled.length < trials.length) {
    task.onWarning?.(
      `${trials.length - labelled.length} of ${trials.length} trials have no "same" label and are left out.`,
    );
  }
  const groups = groupBy(labelled, (trial): LevelName => trial.level ?? 'all');
  const levels: [LevelName, T[]][] = [];
  for (const level of [...LEVELS, 'all'] as const) {
    const group = groups.get(level);
    if (!group) continue;
    if (group.some(({ same }) => same !== group[0].same)) levels.push([level, group]);
    else
      task.onWarning?.(
        `Level ${level} has only ${group[0].same ? 'same' : 'different'}-speaker trials and is left out.`,
      );
  }
  if (levels.length === 0) {
    throw new InputError('Evaluation needs a level with both same-speaker and different-speaker trials.');
  }
  return levels;
}
