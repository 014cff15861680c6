// One file as documents in memory, for comparing transcripts without making a corpus.
import { InputError, type TaskOptions, groupBy } from '@parlance/core';
import { labelsOf } from '../corpus/indexed-corpus.js';
import type { Document } from '../document.js';
import { checkEncoding, fileSource, stemOf } from '../files/source.js';
import { READERS, formatNamed, headOnce, recognise, unknownFormat } from '../readers/formats.js';
import type { Passage, ReadOptions } from '../readers/reader.js';
import { Ledger } from './report.js';

export interface TranscriptOptions extends ReadOptions, Pick<TaskOptions, 'onWarning'> {
  /** One of `FORMATS`. By default it is recognised. */
  format?: string;
}

/**
 * A document for each voice, untrimmed, whose `speaker` is the label that the file gives it. Plain text is one
 * document without a speaker. `onWarning` hears of what was left out.
 */
export async function readTranscript(path: string, options: TranscriptOptions = {}): Promise<Document[]> {
  if (options.encoding !== undefined) checkEncoding(options.encoding);
  const source = await fileSource(path, options.encoding);
  const format =
    options.format === undefined
      ? await recognise(source, headOnce(source), options)
      : formatNamed(options.format);
  if (!format) throw unknownFormat(source);
  const ledger = new Ledger();
  const { leaveOut, note, once } = ledger;
  const passages: Passage[] = [];
  for await (const batch of READERS[format].read(source, { options, companions: [], leaveOut, note, once })) {
    for (const passage of batch) if (passage.utterances.length > 0) passages.push(passage);
  }
  if (passages.length === 0) throw new InputError(`${path} holds no speech.${ledger.explain()}`);
  for (const { count, unit, reason } of ledger.leftOut)
    options.onWarning?.(`${path}: left out (${unit}: ${count}): ${reason}.`);

  const stem = stemOf(source);
  const keyOf = (passage: Passage): Passage | string =>
    passage.isPart ? `${passage.conversation}\0${passage.speaker}` : passage;
  return [...groupBy(passages, keyOf).values()].map((parts, index) => {
    const [first] = parts;
    const conversation = first.conversation ?? (first.isPart ? stem : undefined);
    const ownName = first.isPart
      ? [conversation, first.speaker].filter(Boolean).join('/')
      : `${stem}/${index + 1}`;
    const id = (parts.length === 1 && first.id) || ownName;
    return {
      ...labelsOf({ ...first, id, conversation }),
      utterances: parts.flatMap(({ utterances }) => utterances),
    };
  });
}
