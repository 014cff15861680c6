// One file as documents in memory, for comparing transcripts without making a corpus.
import { InputError, type TaskOptions, groupBy } from '@parlance/core';
import { labelsOf } from '../corpus/indexed-corpus.js';
import type { Document } from '../document.js';
import { checkEncoding, fileSource, stemOf } from '../files/source.js';
import { peekAt } from '../readers/peek.js';
import type { Passage, ReadOptions } from '../readers/reader.js';
import { type FormatOptions, Registry } from '../readers/registry.js';
import { Ledger } from './report.js';

/** How `readTranscript` reads its file. */
export interface TranscriptOptions extends FormatOptions, ReadOptions, Pick<TaskOptions, 'onWarning'> {}

/**
 * A document for each voice, untrimmed, whose `speaker` is the label that the file gives it. Plain text is one
 * document without a speaker. `onWarning` hears of what was left out. A file that seems misread is refused, unless
 * its `format` is given.
 */
export async function readTranscript(path: string, options: TranscriptOptions = {}): Promise<Document[]> {
  if (options.encoding !== undefined) checkEncoding(options.encoding);
  const source = await fileSource(path, options.encoding);
  const reader = await new Registry(options).readerFor(source, peekAt(source, options));
  const ledger = new Ledger();
  const passages: Passage[] = [];
  for await (const batch of reader.read(source, ledger.contextFor(options, []))) {
    for (const passage of batch) if (passage.utterances.length > 0) passages.push(passage);
  }
  if (passages.length === 0) throw new InputError(`${path} holds no speech.${ledger.explain()}`);
  if (options.format === undefined)
    ledger.refuseDoubts(`To have it read anyway, pass --format ${reader.name}.`);
  for (const warning of [...ledger.doubts, ...ledger.notes]) options.onWarning?.(warning);
  for (const { count, unit, reason } of ledger.leftOut)
    options.onWarning?.(`${path}: left out (${unit}: ${count}): ${reason}.`);

  // Channel A of one recording is not channel A of the next.
  if (new Set(passages.map(({ conversation }) => conversation)).size > 1) {
    for (const own of passages) if (own.isLocal) own.speaker = `${own.conversation}/${own.speaker}`;
  }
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
