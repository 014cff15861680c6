// Counts how the training speakers use each run of words: how often, and whether it stays with a speaker or a recording.
import { groupBy, mean, sum } from '@parlance/core';
import type { DocumentLabels } from '@parlance/data';
import { FREQUENCY_UNIT, type TextRuns, USAGE, type UsageTable, wordingOf } from '@parlance/models/internal';
import type { TermFilter } from '../data/proper-names.js';
import { speakerKey } from '../data/vocabulary.js';

/** A run's id, its text and its count are packed into one number, so that one sort gathers a run's uses. */
const [TEXTS, COUNTS] = [2 ** 15, 2 ** 8];
const USUAL_WORDS = 700;

export interface CountedText {
  labels: Pick<DocumentLabels, 'id' | 'speaker' | 'conversation' | 'domain'>;
  words: number;
  /** For each run, id × TEXTS × COUNTS + count. */
  runs: Float64Array;
}

export function countedText(labels: CountedText['labels'], text: TextRuns, isKept?: TermFilter): CountedText {
  const kept = isKept ? text.runs.filter((run) => isKept(wordingOf(text, run))) : text.runs;
  const { id, speaker, conversation, domain } = labels;
  return {
    labels: { id, speaker, conversation, domain },
    words: text.words.length,
    runs: Float64Array.from(kept, (run) => run.id * TEXTS * COUNTS + Math.min(run.count, COUNTS - 1)),
  };
}

/** A run takes its figures from the domain where it is most common, since it tells least there. */
export function countUsage(texts: readonly CountedText[], minSpeakers: number): UsageTable {
  const domains = [...groupBy(texts, ({ labels }) => labels.domain ?? '').values()];
  const rows = new Map<number, number[]>();
  for (const own of domains) {
    for (const [id, row] of usageWithin(own, minSpeakers)) {
      if (row[0] > (rows.get(id)?.[0] ?? -Infinity)) rows.set(id, row);
    }
  }
  const unseen = USAGE.map((name) => (name === 'frequency' ? frequencyOf(1, mean(domains.map(wordsIn))) : 0));
  const ids = [...rows.keys()].sort((one, other) => one - other);
  return { ids, usage: Float32Array.from([unseen, ...ids.map((id) => rows.get(id)!)].flat()) };
}

function wordsIn(texts: readonly CountedText[]): number {
  return Math.max(sum(texts.map(({ words }) => words)), 1);
}

/** Scaled to lie between about −1.5 and 1. */
function frequencyOf(texts: number, words: number): number {
  return 1 + Math.log((texts * USUAL_WORDS) / words) / FREQUENCY_UNIT;
}

function* usageWithin(texts: readonly CountedText[], minSpeakers: number): Generator<[number, number[]]> {
  const uses = new Float64Array(sum(texts.map(({ runs }) => runs.length)));
  let filled = 0;
  texts.forEach(({ runs }, text) => runs.forEach((run) => (uses[filled++] = run + text * COUNTS)));
  uses.sort();
  const words = wordsIn(texts);
  const bySpeaker = sharingBy(texts.map(({ labels }) => speakerKey(labels)));
  const byRecording = sharingBy(texts.map(({ labels }) => labels.conversation ?? labels.id));
  const idAt = (at: number): number => Math.floor(uses[at] / (TEXTS * COUNTS));
  for (let start = 0, end = 0; start < uses.length; start = end) {
    while (end < uses.length && idAt(end) === idAt(start)) end++;
    if (end - start < minSpeakers) continue;
    const own = [...uses.subarray(start, end)];
    const users = own.map((use) => Math.floor(use / COUNTS) % TEXTS);
    const { groups: speakers, lift } = bySpeaker(users);
    if (speakers < minSpeakers) continue;
    const usage: Record<(typeof USAGE)[number], number> = {
      frequency: frequencyOf(own.length, words),
      repetition: 2 * Math.log((sum(own.map((use) => use % COUNTS)) + 1) / (own.length + 1)),
      speakerLift: lift,
      recordingLift: byRecording(users).lift,
      textsASpeaker: Math.log(own.length / speakers),
    };
    yield [idAt(start), USAGE.map((name) => usage[name])];
  }
}

/** For some texts: the groups that they are in, and the log of their pairs within a group over what chance gives. */
function sharingBy(keys: readonly string[]): (texts: readonly number[]) => { groups: number; lift: number } {
  const pairsOf = (count: number): number => (count * (count - 1)) / 2;
  const sizesOf = (texts: Iterable<number>): number[] =>
    Array.from(groupBy(texts, (text) => keys[text]).values(), ({ length }) => length);
  const chance = sum(sizesOf(keys.keys()).map(pairsOf)) / (pairsOf(keys.length) || 1);
  return (texts) => {
    const sizes = sizesOf(texts);
    const lift = Math.log((sum(sizes.map(pairsOf)) + 1) / (chance * pairsOf(texts.length) + 1));
    return { groups: sizes.length, lift };
  };
}
