// A Kaldi data folder: `text` and `utt2spk`, and perhaps `segments`, `spk2gender` and `reco2file_and_channel`.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, chunks, groupBy } from '@parlance/core';
import { type Source, placeOf, quote, readLines } from '../../files/source.js';
import { findBeside } from '../companions.js';
import { at, toGender, toLabel } from '../labels.js';
import type { Passage, PassageReader } from '../reader.js';
import { isNewSegment } from './manifests.js';

type Table = Map<string, { line: number; value: string }>;

const PASSAGES_AT_A_TIME = 512;

export const kaldiReader: PassageReader = {
  kind: 'corpus',
  extensions: [''],
  // A member of an archive has no neighbours on disk.
  recognises: ({ name, path }) =>
    /(?:^|\/)text(?:\.gz)?$/.test(name) &&
    (!existsSync(path) || ['utt2spk', 'utt2spk.gz'].some((table) => existsSync(join(dirname(path), table)))),
  companions: /(?:^|\/)(?:utt2\w+|spk2\w+|reco2\w+|segments|\w+\.scp)(?:\.gz)?$/,
  async *read(source, context) {
    const beside = async (name: string): Promise<Table | undefined> => {
      const file = await findBeside(source, context, name);
      return file && readTable(file);
    };
    const [speakers, segments, genders, calls] = [
      await beside('utt2spk'),
      await beside('segments'),
      await beside('spk2gender'),
      await beside('reco2file_and_channel'),
    ];
    if (!speakers)
      throw new InputError(`${source.path} needs Kaldi's utt2spk beside it, which says who speaks.`);
    const { rows } = context.options;
    const passages: (Passage & { start: number })[] = [];
    for (const [id, { line, value: text }] of await readTable(source)) {
      at(source.path, line, () => {
        const speaker = toLabel(speakers.get(id)?.value, 'speaker');
        if (!speaker) throw new InputError(`the utterance ${quote(id)} is not in utt2spk.`);
        if (segments && !segments.has(id))
          throw new InputError(`the utterance ${quote(id)} is not in segments.`);
        // Without segments, Kaldi takes each utterance for a recording of its own.
        const [recording = rows === 'utterances' ? undefined : id, start] =
          segments?.get(id)!.value.split(/\s+/) ?? [];
        if (
          !isNewSegment({ id, recording_id: recording ?? id, speaker, text }, placeOf(source, line), context)
        )
          return;
        const isPart = rows ? rows === 'utterances' : segments !== undefined;
        passages.push({
          id: isPart ? undefined : toLabel(id, 'id'),
          speaker,
          // Each side of a telephone call is a recording.
          conversation: toLabel(calls?.get(recording ?? '')?.value.split(/\s/)[0] ?? recording, 'recording'),
          gender: toGender(genders?.get(speaker)?.value),
          utterances: text ? [text] : [],
          isPart,
          line,
          start: Number(start) || 0,
        });
      });
    }
    const recordings = [...groupBy(passages, ({ conversation }) => conversation ?? '').values()];
    yield* chunks(
      recordings.flatMap((own) => own.sort((one, other) => one.start - other.start)),
      PASSAGES_AT_A_TIME,
    );
  },
};

/** Each line is a key, white space, and its value. */
async function readTable(source: Source): Promise<Table> {
  const table: Table = new Map();
  for await (const lines of readLines(source)) {
    for (const { number, text } of lines) {
      const [, key, value] = /^(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
      if (key === undefined) continue;
      if (table.has(key))
        throw new InputError(
          `${placeOf(source, number)}: ${quote(key)} is on line ${table.get(key)!.line} too.`,
        );
      table.set(key, { line: number, value });
    }
  }
  return table;
}
