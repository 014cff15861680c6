// The counting model that reads a text's lines, before its say in a score is known.
import type { TaskOptions } from '@parlance/core';
import { openModel } from '@parlance/models';
import { type StoredLines, usualBreaks } from '@parlance/models/internal';

/** Changes to the stylometric recipe. Case and punctuation are taken out: on dev they told transcribers apart. */
export const LINE_READER = {
  name: 'lines',
  normalisation: 'luarnorm',
  'encoder.layout': 'counted',
  'encoder.views.functionPairs': null,
  'encoder.views.wordLengths': null,
};

export type UnweighedLines = Omit<StoredLines, 'weighing'>;

export interface LineSide {
  usual: number;
  prepared: unknown;
}

export interface LineReading {
  /** 1 if both texts are cut as in training, and 0 if either is not. */
  usual: number;
  /** The reader's score. */
  read: number;
}

export interface LineReader {
  prepare(texts: readonly (readonly string[])[]): Promise<LineSide[]>;
  compare(left: LineSide, right: LineSide): LineReading;
}

export async function openLineReader(
  { model, breaks }: UnweighedLines,
  { signal }: TaskOptions,
): Promise<LineReader> {
  const [reader, usualOf] = [await openModel(model), usualBreaks(breaks)];
  return {
    prepare: async (texts) =>
      (await reader.embed(texts, { signal, trimmed: true })).map((vector, index) => ({
        usual: usualOf(texts[index]),
        prepared: reader.scorer.prepare(vector),
      })),
    compare: (left, right) => ({
      usual: left.usual * right.usual,
      read: reader.scorer.compare(left.prepared, right.prepared),
    }),
  };
}
