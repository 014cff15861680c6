// Fisher English in its two transcriptions. Both give the same ids: the call and the channel, as in 00012A.
import { InputError } from '@parlance/core';
import { type Source, placeOf, readWhole } from '../files/source.js';
import { findCompanions } from './companions.js';
import { FISHER_TABLES, type FisherSide, readFisherTables, windows1252 } from './fisher-tables.js';
import { type Passage, type ReadContext, type PassageReader, linesOf } from './reader.js';

const CALL = /(?:^|\/)fe_03_(\d{5})\.tx[to](?:\.gz)?$/i;
const TABLES_NEARBY = ['../../../doc', '../../../../doc'].flatMap((folder) =>
  ['pindata', 'p1_calldata', 'p2_calldata'].map((table) => `${folder}/fe_03_${table}.tbl`),
);

export const fisherLdcReader = {
  ...fisherReader('txt', /^(?:-?[\d.]+\s+-?[\d.]+\s+)?([AB]):(.*)$/s),
  otherNames: ['fisher'],
};
export const fisherBbnReader = fisherReader('txo', /^([LR]):(.*)$/s);

function fisherReader(extension: string, turn: RegExp): PassageReader {
  return {
    kind: 'corpus',
    extensions: [extension],
    recognises: ({ name }) => CALL.test(name),
    isExclusive: true,
    companions: FISHER_TABLES,
    async *read(source, context) {
      const call = CALL.exec(source.name)?.[1];
      if (!call)
        throw new InputError(`${source.path}: a Fisher transcript is named like fe_03_00012.${extension}.`);
      const sides = await context.once('fisher sides', () => readSides(source, context));
      const spoken: Record<string, string[]> = { A: [], B: [] };
      linesOf(await readWhole(windows1252(source))).forEach((raw, index) => {
        // The paper deletes what is not ASCII, and loses unmarked lines.
        const line = raw.replace(/\P{ASCII}/gu, '').trim();
        const [, channel, words] = turn.exec(line) ?? [];
        if (words?.trim()) spoken['AL'.includes(channel) ? 'A' : 'B'].push(words.trim());
        else if (line && line[0] !== '#') {
          context.leaveOut('utterances', 'no channel or no words', placeOf(source, index + 1));
        }
      });
      yield Object.entries(spoken).flatMap(([channel, utterances]): Passage[] => {
        const side = sides.get(call + channel);
        if (side && !side.flaw) return [{ ...side, utterances, isPart: false }];
        context.leaveOut('documents', side?.flaw ?? 'the side is not in fe_03_pindata.tbl', call + channel);
        return [];
      });
    },
  };
}

async function readSides(source: Source, context: ReadContext): Promise<Map<string, FisherSide>> {
  const tables = await findCompanions(source, context, FISHER_TABLES, TABLES_NEARBY);
  const sides = new Map<string, FisherSide>();
  for (const side of (await readFisherTables(tables, source.path)).flat()) {
    const earlier = sides.get(side.id);
    if (!earlier || earlier.flaw) sides.set(side.id, side);
    else if (!side.flaw && side.speaker !== earlier.speaker) {
      sides.set(side.id, { ...side, flaw: 'two speakers claim the side' });
    }
  }
  return sides;
}
