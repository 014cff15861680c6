// Writes a corpus's conversations out as Zoom would export them, for trying the tutorial without meetings of your own.
// The corpus keeps no times, so the sides simply take turns.
// npx tsx --conditions=parlance-source tools/tutorial/write-meetings.ts CORPUS.arrow FOLDER [MEETINGS]
import { join } from 'node:path';
import { groupBy, range, refuseOverwrite, writeFileAtomic } from '@parlance/core';
import { type Document, openCorpus } from '@parlance/data';

const SECONDS_A_TURN = 5;

function webVtt(sides: Document[]): string {
  const turns = range(Math.max(...sides.map(({ utterances }) => utterances.length))).flatMap((turn) =>
    sides.flatMap(({ speaker, utterances }) =>
      utterances[turn] ? `user${speaker}: ${utterances[turn]}` : [],
    ),
  );
  const time = (turn: number): string => new Date(1000 * SECONDS_A_TURN * turn).toISOString().slice(11, 23);
  const cues = turns.map((text, turn) => `${turn + 1}\r\n${time(turn)} --> ${time(turn + 1)}\r\n${text}\r\n`);
  return ['WEBVTT\r\n', ...cues].join('\r\n');
}

const [path, folder, count = '400'] = process.argv.slice(2);
refuseOverwrite(folder, false);
const corpus = await openCorpus(path);
const conversations = [...groupBy(range(corpus.entries.length), (row) => corpus.entries[row].conversation)];
for (const [name, rows] of conversations.slice(0, Number(count))) {
  await writeFileAtomic(join(folder, `${name}.vtt`), webVtt(await corpus.read(rows)));
}
await corpus.close();
