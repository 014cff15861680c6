// Finds the lines that many speakers say word for word, such as a call centre's greeting.
import { type TaskOptions, groupBy, reportProgress, sum } from '@parlance/core';
import type { Corpus } from '../corpus/corpus.js';
import { countWords } from '../text/measure.js';
import { lineHash } from '../text/trim.js';

export interface ScriptedLine {
  hash: string;
  text: string;
  speakers: number;
}

const MAX_COUNTERS = 1 << 27;

/** `speakerOf` is by row. A document without a speaker counts as a speaker of its own. */
export async function findScriptedLines(
  corpus: Corpus,
  speakerOf: readonly (string | undefined)[],
  least: { speakers: number; words: number },
  task: TaskOptions,
): Promise<ScriptedLine[]> {
  const speakers = [...groupBy(speakerOf.keys(), (row) => speakerOf[row] ?? row).values()];
  const visit = async (onLine: (hash: string, text: string) => void): Promise<void> => {
    for (const [done, rows] of speakers.entries()) {
      const said = new Set<string>();
      for await (const documents of corpus.batches(rows)) {
        for (const text of documents.flatMap(({ utterances }) => utterances)) {
          if (countWords(text) < least.words) continue;
          const hash = lineHash(text);
          if (!said.has(hash)) onLine(hash, text);
          said.add(hash);
        }
      }
      await reportProgress(task, { task: 'finding scripted lines', done: done + 1, total: speakers.length });
    }
  };

  // A map of every line would outgrow memory. Shared counters can only overcount, so they pick the few to count exactly.
  const utterances = sum(corpus.entries.map(({ utteranceCount }) => utteranceCount));
  const counters = new Uint8ClampedArray(Math.min(16 * utterances + 1, MAX_COUNTERS));
  const slotsOf = (hash: string): number[] =>
    [0, 8].map((start) => parseInt(hash.slice(start, start + 8), 16) % counters.length);
  await visit((hash) => slotsOf(hash).forEach((slot) => counters[slot]++));
  const lines = new Map<string, ScriptedLine>();
  await visit((hash, text) => {
    if (slotsOf(hash).some((slot) => counters[slot] < Math.min(least.speakers, 255))) return;
    const line = lines.get(hash) ?? { hash, text, speakers: 0 };
    line.speakers++;
    lines.set(hash, line);
  });
  return [...lines.values()]
    .filter((line) => line.speakers >= least.speakers)
    .sort((one, other) => other.speakers - one.speakers);
}
