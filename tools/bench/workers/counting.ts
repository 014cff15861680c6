// The counts behind the `stylometric` recipe's vectors.
import { type StyleCounts, styleCounter } from '../../../packages/models/src/encoders/stylometric/counter.js';
import type { Job, Worker } from '../job.js';

export async function start({ vocabulary, batches }: Job): Promise<Worker> {
  const { keys, count } = styleCounter(vocabulary!);
  let latest: StyleCounts[] = [];
  return {
    run: async (batch) => void (latest = batches[batch].map(({ utterances }) => count(utterances))),
    results: () =>
      latest.map(({ columns, counts }) => {
        const row = keys.map(() => 0);
        columns.forEach((column, entry) => (row[column] = counts[entry]));
        return row;
      }),
  };
}
