// Splits labelled trials by level, and checks that each level can be measured.
import { InputError, type TaskOptions, groupBy, sum } from '@parlance/core';
import { LEVELS, type Level, type Trial } from '@parlance/data';

/** Trials without a level are reported as `all`. */
export type LevelName = Level | 'all';

/** The levels that hold both classes, from the easiest. Others are left out with a warning. */
export function measurableLevels<T extends Trial>(
  trials: readonly T[],
  task: TaskOptions = {},
): [LevelName, T[]][] {
  const groups = byLevel(trials);
  const labelled = sum(groups.map(([, { length }]) => length));
  if (labelled === 0) {
    throw new InputError(
      trials.length === 0
        ? 'There are no trials to evaluate.'
        : 'No trial says whether its speakers are the same. Evaluation needs a "same" column of 0 and 1.',
    );
  }
  if (labelled < trials.length) {
    task.onWarning?.(
      `${trials.length - labelled} of ${trials.length} trials have no "same" label and are left out.`,
    );
  }
  for (const [level, [{ same }]] of groups.filter((group) => !hasBothClasses(group)))
    task.onWarning?.(
      `Level ${level} has only ${same ? 'same' : 'different'}-speaker trials and is left out.`,
    );
  const levels = groups.filter(hasBothClasses);
  if (levels.length === 0) {
    throw new InputError('Evaluation needs a level with both same-speaker and different-speaker trials.');
  }
  return levels;
}

/** The labelled trials of each level that has any, from the easiest. */
export function byLevel<T extends Trial>(trials: readonly T[]): [LevelName, T[]][] {
  const groups = groupBy(trials, ({ level, same }) => (same === undefined ? undefined : (level ?? 'all')));
  return ([...LEVELS, 'all'] as const).flatMap((level): [LevelName, T[]][] =>
    groups.has(level) ? [[level, groups.get(level)!]] : [],
  );
}

export function hasBothClasses([, trials]: [LevelName, readonly Trial[]]): boolean {
  return trials.some(({ same }) => same !== trials[0].same);
}
