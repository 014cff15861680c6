// Fisher's tables of speakers and calls, filtered as in Aggazzotti, Andrews and Smith (2024).
import { InputError } from '@parlance/core';
import { readAllCsv, withColumns } from '../files/csv.js';
import { type Source, quote } from '../files/source.js';
import { at, toGender, toLabel } from './labels.js';

export const FISHER_TABLES = /fe_03_(?:pindata|p[12]_calldata)\.tbl$/i;

/** One speaker in one call. */
export interface FisherSide {
  id: string;
  speaker: string;
  conversation: string;
  topic?: string;
  gender?: string;
  /** Why the paper does not use it. */
  flaw?: string;
}

export function fisherCallId(call: string): string {
  return call.padStart(5, '0');
}

/** The sides of each row of the speakers' table, both in the table's order. `place` is where the tables were sought. */
export async function readFisherTables(tables: readonly Source[], place: string): Promise<FisherSide[][]> {
  const pins = tables.find(({ path }) => /pindata\.tbl$/i.test(path));
  const calls = tables.filter(({ path }) => /calldata\.tbl$/i.test(path));
  if (!pins || calls.length === 0) {
    throw new InputError(
      `${place} needs Fisher's doc/${pins ? 'fe_03_p1_calldata' : 'fe_03_pindata'}.tbl. ` +
        'Name the folders of both parts, each with its doc and data folders.',
    );
  }
  const topics = new Map<string, string | undefined>();
  for (const table of calls) {
    for (const { line, cells } of await readAllCsv(windows1252(table), withColumns('call_id', 'topicid'))) {
      topics.set(
        fisherCallId(cells.call_id!),
        at(table.path, line, () => toLabel(cells.topicid, 'TOPICID')),
      );
    }
  }
  const rows = await readAllCsv(windows1252(pins), withColumns('pin', 's_sex', 'side_data'));
  return rows.map(({ line, cells }) =>
    at(pins.path, line, () => {
      const sex = toLabel(cells.s_sex, 'S_SEX')?.toLowerCase();
      const entries = toLabel(cells.side_data, 'SIDE_DATA')?.split(';').filter(Boolean) ?? [];
      return entries.map((entry): FisherSide => {
        const [, conversation, channel, audited] = /^\s*(\d{5})_([AB])(?:\/([a-z]))?/.exec(entry) ?? [];
        if (!conversation)
          throw new InputError(`SIDE_DATA holds ${quote(entry)}, not a side like 00012_A/f.a.`);
        const topic = topics.get(conversation);
        const flaws: [boolean, string][] = [
          [!sex, "the speaker's sex is not recorded"],
          [audited !== sex, "the audited gender is not the speaker's, so somebody else may have answered"],
          [!topics.has(conversation), 'the call is in no calldata table'],
          [!topic, 'the call has no topic'],
        ];
        const flaw = flaws.find(([applies]) => applies)?.[1];
        return {
          id: conversation + channel,
          speaker: cells.pin!,
          conversation,
          topic,
          gender: toGender(sex),
          flaw,
        };
      });
    }),
  );
}

export function windows1252(source: Source): Source {
  return { ...source, encoding: source.encoding ?? 'windows-1252' };
}
