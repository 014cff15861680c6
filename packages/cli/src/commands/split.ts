// parlance split C.arrow --out D.arrow
import { type TaskOptions, refuseOverwrite } from '@parlance/core';
import {
  type Corpus,
  type Split,
  assignSplits,
  describeCorpus,
  openCorpus,
  splitsFromTrials,
  splitsLike,
  withSplits,
} from '@parlance/data';
import { copyWithSplits } from '@parlance/data/internal';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { corpusTable } from '../corpus-table.js';
import { givenTrials } from '../given-trials.js';
import type { splitSpec } from '../specs/data.js';

export async function run(args: ArgumentsOf<typeof splitSpec>, task: TaskOptions): Promise<CommandResult> {
  const { out } = args;
  refuseOverwrite(out, args.force);
  const corpus = await openCorpus(args.corpus);
  try {
    const splits = await chooseSplits(corpus, args, task);
    if (corpus.entries.some(({ split }, row) => split && split !== splits[row])) {
      task.onWarning?.(`${args.corpus} already has splits, and ${out} has other ones.`);
    }
    await copyWithSplits(args.corpus, out, splits, task);
    const description = describeCorpus(withSplits(corpus, splits));
    return { json: { out, ...description }, text: `Wrote ${out}.\n${corpusTable(description)}` };
  } finally {
    await corpus.close();
  }
}

async function chooseSplits(
  corpus: Corpus,
  args: ArgumentsOf<typeof splitSpec>,
  task: TaskOptions,
): Promise<(Split | undefined)[]> {
  const { seed, dev, test, kind, like } = args;
  const lists = await givenTrials(args, { dev, test, kind, like });
  if (lists) return splitsFromTrials(corpus, lists, task);
  if (like === undefined) return assignSplits(corpus, { ...task, seed, dev, test, kind });
  const model = await openCorpus(like);
  await model.close();
  return splitsLike(corpus, model, task);
}
