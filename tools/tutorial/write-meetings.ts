// Writes the calls among a corpus's most frequent speakers out as a diariser would, for trying the tutorial without
// meetings of your own. The corpus keeps no times, so the sides simply take turns.
// npx tsx --conditions=parlance-source tools/tutorial/write-meetings.ts CORPUS.arrow FOLDER [PEOPLE]
import { join } from 'node:path';
import { groupBy, range, refuseOverwrite, writeFileAtomic } from '@parlance/core';
import { type Document, openCorpus } from '@parlance/data';

const SECONDS_A_TURN = 5;
/** One meeting in this many goes to `later/`, for asking the gallery. */
const LATER = 10;

const labelOf = (side: number): string => `SPEAKER_0${side}`;

function webVtt(sides: Document[]): string {
  const turns = range(Math.max(...sides.map(({ utterances }) => utterances.length))).flatMap((turn) =>
    sides.flatMap(({ utterances }, side) =>
      utterances[turn] ? `[${labelOf(side)}]: ${utterances[turn]}` : [],
    ),
  );
  const time = (turn: number): string => new Date(1000 * SECONDS_A_TURN * turn).toISOString().slice(11, 23);
  const cues = turns.map((text, turn) => `${time(turn)} --> ${time(turn + 1)}\n${text}\n`);
  return ['WEBVTT\n', ...cues].join('\n');
}

const [path, folder, count = '40'] = process.argv.slice(2);
refuseOverwrite(folder, false);
const corpus = await openCorpus(path);
const { entries } = corpus;
const bySpeaker = [...groupBy(entries, ({ speaker }) => speaker!)].sort(
  ([, one], [, other]) => other.length - one.length,
);
const regulars = new Set(bySpeaker.slice(0, Number(count)).map(([speaker]) => speaker));
const meetings = [...groupBy(range(entries.length), (row) => entries[row].conversation)].filter(([, rows]) =>
  rows.every((row) => regulars.has(entries[row].speaker!)),
);
const truth = ['id,speaker'];
for (const [index, [name, rows]] of meetings.entries()) {
  const sides = await corpus.read(rows);
  const part = (index + 1) % LATER === 0 ? 'later' : 'meetings';
  await writeFileAtomic(join(folder, part, `${name}.vtt`), webVtt(sides));
  truth.push(...sides.map(({ speaker }, side) => `${name}/${labelOf(side)},caller ${speaker}`));
}
await writeFileAtomic(join(folder, 'truth.csv'), `${truth.join('\n')}\n`);
await corpus.close();
