import { type CorpusDescription, LEVELS } from '@parlance/data';
import { formatTable } from './table.js';

const COUNTS = ['documents', 'speakers', 'conversations', 'topics', 'utterances', 'words'] as const;

/** A column for the whole corpus and for each split. */
export function corpusTable(description: CorpusDescription): string {
  const columns = Object.entries({ all: description, ...description.splits });
  const show = (count: number): string => count.toLocaleString('en');
  return formatTable(
    ['', ...columns.map(([name]) => name)],
    [
      ...COUNTS.map((name) => [name, ...columns.map(([, counts]) => show(counts[name]))]),
      ...LEVELS.map((level) => [
        `${level} trials (same / different)`,
        ...columns.map(
          ([, { trials }]) => `${show(trials[level].positive)} / ${show(trials[level].negative)}`,
        ),
      ]),
    ],
  );
}
