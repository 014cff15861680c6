// parlance trials C.arrow --split test --out T.csv
import { existsSync } from 'node:fs';
import { InputError, type TaskOptions, groupBy, refuseOverwrite } from '@parlance/core';
import {
  type Corpus,
  type Trial,
  keepKnownTrials,
  makeTrials,
  openCorpora,
  openCorpus,
  writeTrials,
} from '@parlance/data';
import { describeHiddenDomains, findHiddenDomains } from '@parlance/data/internal';
import type { ArgumentsOf, CommandResult } from '../command.js';
import { givenTrials } from '../given-trials.js';
import { refuseInput } from '../refuse-input.js';
import type { trialsSpec } from '../specs/data.js';
import { formatTable } from '../table.js';

type Arguments = ArgumentsOf<typeof trialsSpec>;

export async function run(given: Arguments, task: TaskOptions): Promise<CommandResult> {
  // After a flag that names files, further files are more likely meant for that flag.
  const { out, more = [] } = given;
  const isJoining =
    !(given['from-trials'] ?? given['from-fisher'] ?? given['also-in']) &&
    more.every((path) => existsSync(path));
  const [paths, args] = isJoining
    ? [[given.corpus, ...more], { ...given, more: [] }]
    : [[given.corpus], given];
  refuseInput(out, [...paths, ...(args['also-in'] ?? [])]);
  refuseOverwrite(out, args.force);
  const corpora: Corpus[] = [];
  try {
    corpora.push(await openCorpora(paths));
    for (const path of args['also-in'] ?? []) corpora.push(await openCorpus(path));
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
  if (!lists) {
    const trials = makeTrials(corpus, { ...task, split, seed, match, levels, maxPerSpeaker, protocol });
    const hidden = await findHiddenDomains(
      corpus,
      split ? corpus.rowsIn(split) : [...corpus.entries.keys()],
      task,
    );
    if (hidden) task.onWarning?.(describeHiddenDomains(hidden));
    return trials;
  }
  const given = (split ? lists[split] : Object.values(lists).flat()).filter(
    ({ level }) => !levels || (level && levels.includes(level)),
  );
  if (given.length === 0) throw new InputError(`The lists hold no such trials for --split ${args.split}.`);
  return given;
}
