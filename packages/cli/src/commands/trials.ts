// parlance trials C.arrow --split test --out T.csv
import { InputError, type TaskOptions, groupBy, refuseOverwrite } from '@parlance/core';
import {
  type Corpus,
  type Trial,
  keepKnownTrials,
  makeTrials,
  openCorpus,
  writeTrials,
} from '@parlance/data';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { givenTrials } from '../given-trials.js';
import { refuseInput } from '../refuse-input.js';
import type { trialsSpec } from '../specs/data.js';
import { formatTable } from '../table.js';

type Arguments = ArgumentsOf<typeof trialsSpec>;

export async function run(args: Arguments, task: TaskOptions): Promise<CommandResult> {
  const { out } = args;
  refuseInput(out, [args.corpus, ...(args['also-in'] ?? [])]);
  refuseOverwrite(out, args.force);
  const corpora: Corpus[] = [];
  try {
    for (const path of [args.corpus, ...(args['also-in'] ?? [])]) corpora.push(await openCorpus(path));
    const trials = keepKnownTrials(await chooseTrials(corpora[0], args, task), corpora, task);
    await writeTrials(out, trials);
    const levels = [...groupBy(trials, ({ level }) => level ?? 'all')].map(([level, own]) => {
      const count = (same: boolean): number => own.filter((trial) => trial.same === same).length;
      return [level, { positive: count(true), negative: count(false) }] as const;
    });
    const rows = levels.map(([level, { positive, negative }]) => [level, positive, negative]);
    return {
      json: { out, trials: trials.length, levels: Object.fromEntries(levels) },
      text: `Wrote ${out}.\n${formatTable(['level', 'same speaker', 'different speakers'], rows)}`,
    };
  } finally {
    for (const corpus of corpora) await corpus.close();
  }
}

async function chooseTrials(corpus: Corpus, args: Arguments, task: TaskOptions): Promise<Trial[]> {
  const { seed, protocol, 'max-per-speaker': maxPerSpeaker } = args;
  const [match, levels] = [args.match && [args.match].flat(), args.level && [args.level].flat()];
  const split = args.split === 'all' ? undefined : args.split;
  const lists = await givenTrials(args, { match, protocol, 'max-per-speaker': maxPerSpeaker });
  if (!lists) return makeTrials(corpus, { ...task, split, seed, match, levels, maxPerSpeaker, protocol });
  const given = (split ? lists[split] : Object.values(lists).flat()).filter(
    ({ level }) => !levels || (level && levels.includes(level)),
  );
  if (given.length === 0) throw new InputError(`The lists hold no such trials for --split ${args.split}.`);
  return given;
}
