// Trials that somebody else drew, and the split that follows from them.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError, type TaskOptions, checkSettings } from '@parlance/core';
import { z } from 'zod';
import type { Corpus } from '../corpus/corpus.js';
import { SPLITS, type Split } from '../document.js';
import { parseJson } from '../files/json.js';
import { type Source, quote, readWhole } from '../files/source.js';
import { withSources } from '../files/walk.js';
import { fisherCallId } from '../readers/fisher-tables.js';
import { splitNamed } from '../readers/labels.js';
import type { Level, Trial } from '../trial.js';
import { readTrials } from './trial-files.js';

/** The trials of each split. */
export type TrialLists = Record<Split, Trial[]>;

type Warnings = Pick<TaskOptions, 'onWarning'>;

/** Early versions of the paper's generator say "many" for base. */
const PAPER_LIST = /(train|val|test)_(base|many|hard|harder)(pos|neg)_trials_info(_final)?\.json$/;

const callId = z.union([z.string(), z.int()]).transform((call) => fisherCallId(String(call)));
const channel = z.enum(['A', 'B']);
const call = z.tuple([z.unknown(), callId, channel], z.unknown()).transform((side) => side[1] + side[2]);
const side = z
  .tuple([z.unknown(), z.unknown(), callId, channel], z.unknown())
  .transform((own) => own[2] + own[3]);
const PAIR_SCHEMAS = {
  pos: z.object({ 'call 1': call, 'call 2': call }).transform((trial) => [trial['call 1'], trial['call 2']]),
  neg: z.tuple([side, side]),
};

/**
 * Reads the speech paper's `*_trials_info*.json` lists, and trials files whose name says their split, such as
 * `trials-test.csv`. A path may be a folder of them, or `test=PATH`. A `_final` list replaces its unfiltered form.
 */
export async function readTrialLists(paths: readonly string[]): Promise<TrialLists> {
  const lists: TrialLists = { train: [], dev: [], test: [] };
  const add = (split: Split, trials: Trial[]): void => void (lists[split] = lists[split].concat(trials));
  const others: string[] = [];
  for (const path of paths) {
    const [, name = '', file] = /^(\w+)=(.+)$/.exec(path) ?? [];
    const split = existsSync(path) ? undefined : splitNamed(name);
    if (split) add(split, await readTrials(file));
    else others.push(path);
  }
  await withSources(others, {}, async (sources) => {
    for (const source of sources) {
      const [, paperSplit, kind, polarity] = PAPER_LIST.exec(source.name) ?? [];
      if (paperSplit) {
        const isSuperseded = sources.some(
          ({ name }) => name === source.name.replace(/\.json$/, '_final.json'),
        );
        if (!isSuperseded)
          add(splitNamed(paperSplit)!, await readPaperList(source, kind, polarity as 'pos' | 'neg'));
        continue;
      }
      const named = new Set(
        basename(source.name)
          .split(/[^a-z]+/i)
          .map(splitNamed)
          .filter(Boolean),
      );
      const [split] = named;
      if (named.size === 1 && (source.isNamed || /\.(?:[ct]sv|trials)(?:\.gz)?$/i.test(source.name)))
        add(split!, await readTrials(source.path));
      else if (source.isNamed) {
        throw new InputError(
          `The name of ${source.path} does not say its split. Write test=${source.path} (or dev=, train=).`,
        );
      }
    }
  });
  if (SPLITS.every((split) => lists[split].length === 0)) {
    throw new InputError(
      `No trials in ${paths.join(', ')}. Lists are named like test_basepos_trials_info.json or trials-test.csv.`,
    );
  }
  return lists;
}

async function readPaperList(source: Source, kind: string, polarity: 'pos' | 'neg'): Promise<Trial[]> {
  const list = parseJson(await readWhole(source), source.path);
  if (!Array.isArray(list)) throw new InputError(`${source.path} must hold a list of trials.`);
  const pairs = list.map((trial, index) =>
    checkSettings(PAIR_SCHEMAS[polarity], trial, `${source.path}, trial ${index + 1}`),
  );
  const same = polarity === 'pos';
  const levels = kind === 'hard' && same ? ['hard', 'harder'] : [kind === 'many' ? 'base' : kind];
  return (levels as Level[]).flatMap((level) => pairs.map(([left, right]) => ({ level, left, right, same })));
}

/** The trials whose two documents every corpus has, so that several transcriptions are scored on the same. */
export function keepKnownTrials<Kept extends Trial>(
  trials: readonly Kept[],
  corpora: readonly Corpus[],
  { onWarning }: Warnings = {},
): Kept[] {
  const lacking = (id: string): Corpus | undefined =>
    corpora.find((corpus) => corpus.rowOf(id) === undefined);
  const kept = trials.filter(({ left, right }) => !lacking(left) && !lacking(right));
  if (kept.length === trials.length) return kept;
  const id = trials.flatMap(({ left, right }) => [left, right]).find(lacking)!;
  const example = `${lacking(id)!.name} has no document ${quote(id)}`;
  if (kept.length === 0)
    throw new InputError(`None of the trials can be used: for one, ${example}. Are they for another corpus?`);
  onWarning?.(
    `${trials.length - kept.length} of ${trials.length} trials are left out for want of a document: for one, ${example}.`,
  );
  return kept;
}

/**
 * The split of each row, for `withSplits`. A speaker in a split's trials belongs to that split with all their
 * documents, and every other speaker to train.
 */
export function splitsFromTrials(
  corpus: Corpus,
  lists: Partial<TrialLists>,
  options: Warnings = {},
): (Split | undefined)[] {
  const { entries } = corpus;
  keepKnownTrials(Object.values(lists).flat(), [corpus], options);
  // A document without a speaker stands for itself.
  const ownerOf = (row: number): string | number => entries[row].speaker ?? row;
  const splitOf = new Map<string | number, Split>();
  for (const split of SPLITS) {
    for (const id of (lists[split] ?? []).flatMap(({ left, right }) => [left, right])) {
      const row = corpus.rowOf(id);
      if (row === undefined) continue;
      const earlier = splitOf.get(ownerOf(row)) ?? split;
      if (earlier !== split) {
        throw new InputError(
          `${quote(entries[row].speaker ?? id)} is in both the ${earlier} and the ${split} trials, so no split keeps their speakers apart.`,
        );
      }
      splitOf.set(ownerOf(row), split);
    }
  }
  const splits = entries.map(
    ({ speaker }, row) => splitOf.get(ownerOf(row)) ?? (speaker === undefined ? undefined : 'train'),
  );
  const heldOut = new Set(
    entries.filter((_, row) => (splits[row] ?? 'train') !== 'train').map(({ textHash }) => textHash),
  );
  const copies = [...entries.keys()].filter(
    (row) => splits[row] === 'train' && heldOut.has(entries[row].textHash),
  );
  for (const row of copies) splits[row] = undefined;
  if (copies.length > 0)
    options.onWarning?.(`${copies.length} documents are in no split: the same text is in dev or test.`);
  return splits;
}
