// Text that was copied from a page often runs its turns together: "Ana: Ready? Bo: Yes."
import { groupBy } from '@parlance/core';
import { isCapitals, isEveryday, isSurelyName } from './names.js';

const NAME = String.raw`\p{Lu}[\p{L}\d'’_-]{0,30}(?: [\p{Lu}\d][\p{L}\d'’_-]{0,30}){0,2}`;
const LABEL = new RegExp(String.raw`(?<=^|[.?!…"”)\]] {1,2})(${NAME}): `, 'gu');

/** Each line as its turns, if more of the file's recurring labels stand within lines than at their start. */
export function turnsWithin(lines: readonly string[]): string[][] | undefined {
  const found = lines.flatMap((line, index) =>
    line.includes(': ')
      ? [...line.matchAll(LABEL)].map(({ 1: label, index: at }) => ({
          label,
          index,
          at,
          // A time or a bullet may stand before the first label.
          isWithin: /\p{L}{2}/u.test(line.slice(Math.max(0, at - 40), at)),
        }))
      : [],
  );
  const labels = [...groupBy(found, ({ label }) => label)].filter(
    ([label, own]) => !isEveryday(label) && own.length >= (isSurelyName(label) || isCapitals(label) ? 2 : 3),
  );
  const uses = labels.flatMap(([, own]) => own);
  const within = uses.filter(({ isWithin }) => isWithin);
  if (labels.length < 2 || 2 * within.length <= uses.length) return undefined;
  const breaks = groupBy(within, ({ index }) => index);
  return lines.map((line, index) => {
    const starts = [0, ...(breaks.get(index) ?? []).map(({ at }) => at).sort((one, other) => one - other)];
    return starts.map((start, place) => line.slice(start, starts[place + 1]));
  });
}
