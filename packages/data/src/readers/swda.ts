// The Switchboard Dialog Act corpus: a CSV of dialogue-act units for each call, and a table of calls.
import { InputError, groupBy } from '@parlance/core';
import { type CsvRow, readAllCsv, withColumns } from '../files/csv.js';
import { type Source, placeOf } from '../files/source.js';
import { squeeze } from '../text/normalise.js';
import { findCompanions } from './companions.js';
import { toGender } from './labels.js';
import { type Passage, type ReadContext, type PassageReader } from './reader.js';

const METADATA = /(?:^|\/)swda-metadata\.csv(?:\.gz)?$/i;
const UNITS = withColumns('conversation_no', 'caller', 'utterance_index', 'text');
const CALLS = withColumns('conversation_no', 'topic_description', 'from_caller', 'to_caller');
const SIDES = new Map([
  ['A', 'from_caller'],
  ['B', 'to_caller'],
]);

export const swdaReader: PassageReader = {
  kind: 'corpus',
  extensions: ['csv'],
  recognises: ({ name }) => /\.utt\.csv(?:\.gz)?$/i.test(name),
  companions: METADATA,
  async *read(source, context) {
    const calls = await context.once('swda calls', () => readCalls(source, context));
    const rows = await readAllCsv(source, UNITS);
    const passages: Passage[] = [];
    for (const units of groupBy(rows, ({ cells }) => `${cells.conversation_no} ${cells.caller}`).values()) {
      const [{ line, cells }] = units;
      const { conversation_no: conversation = '', caller = '' } = cells;
      const [call, side] = [calls.get(conversation), SIDES.get(caller)];
      if (!side) throw new InputError(`${placeOf(source, line)}: caller must be A or B.`);
      if (!call)
        throw new InputError(`${placeOf(source, line)}: call ${conversation} is not in swda-metadata.csv.`);
      const utterances: string[] = [];
      for (const turn of groupBy(units, (unit) => unit.cells.utterance_index).values()) {
        const words = spokenWords(turn.map((unit) => unit.cells.text ?? ''));
        if (words) utterances.push(words);
        else context.leaveOut('utterances', 'only noises or markup', placeOf(source, turn[0].line));
      }
      passages.push({
        id: `sw${conversation}${caller}`,
        speaker: call[side] || undefined,
        conversation,
        topic: call.topic_description?.toLowerCase() || undefined,
        gender: toGender(call[`${side}_sex`] || undefined),
        utterances,
        isPart: false,
      });
    }
    yield passages.sort((one, other) => (one.id! < other.id! ? -1 : 1));
  },
};

async function readCalls(
  source: Source,
  context: ReadContext,
): Promise<Map<string | undefined, CsvRow['cells']>> {
  const [table] = await findCompanions(source, context, METADATA, [
    'swda-metadata.csv',
    '../swda-metadata.csv',
  ]);
  if (!table)
    throw new InputError(`${source.path} needs swda-metadata.csv, which says who speaks. Name it too.`);
  return new Map((await readAllCsv(table, CALLS)).map(({ cells }) => [cells.conversation_no, cells]));
}

/** The words of one turn, fillers and repairs included, without the annotators' marks. Empty if there are none. */
export function spokenWords(units: readonly string[]): string {
  const words = squeeze(
    units
      .map((unit) => unit.replace(/\*\[\[.*/s, ' '))
      .join(' ')
      // A repair's brackets have spaces inside, and those of a noise such as [child_talking] have none.
      .replace(/<<[^<>]*>>|<[^<>]*>|\[[a-z_]+\]/gi, ' ')
      // {D So, } brackets speech, while {very faint} is a comment.
      .replace(/\{[A-Z] |\{[^{}]*\}/g, ' ')
      .replace(/[{}[\]+#()<>*]/g, ' ')
      .replace(/-{2,}|(?<![\p{L}\p{N}'])-|\//gu, ' '),
  )
    // What punctuated a noise is left standing alone.
    .replace(/(?<=^|[.,?!;])(?: ?[.,?!;])+/g, '')
    .replace(/ ([.,?!;])/g, '$1')
    .trim();
  return /[\p{L}\p{N}]/u.test(words) ? words : '';
}
