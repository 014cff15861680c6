// Manifests with a segment of a recording in each row: Lhotse's supervisions and cuts, and SegLST.
import { groupBy } from '@parlance/core';
import { hasKey, isObject, readJsonLines } from '../../files/json.js';
import { type Source, placeOf, readHead } from '../../files/source.js';
import type { PassageReader, ReadContext } from '../reader.js';
import type { Row } from '../row-shapes.js';
import { readRows } from '../rows.js';
import { jsonArrayRows } from '../tables.js';

export const lhotseReader: PassageReader = {
  kind: 'table',
  extensions: ['jsonl', 'json'],
  async recognises(_, peek) {
    const head = await peek.head();
    return (
      /^\s*(?:\[\s*)?\{\s*"id"/.test(head) &&
      ['recording_id', 'start', 'duration', 'text'].every((key) => hasKey(head, key))
    );
  },
  async *read(source, context) {
    async function* supervisions(): AsyncGenerator<Row[]> {
      for await (const rows of await rowsOf(source)) {
        yield rows
          .flatMap(({ line, value }) => supervisionsIn(value).map((own) => ({ line, value: own })))
          .filter(({ line, value }) => isNewSegment(value, placeOf(source, line), context));
      }
    }
    yield* readSegments(source, supervisions(), context);
  },
};

export const segLstReader: PassageReader = {
  kind: 'table',
  extensions: ['json', 'seglst'],
  async recognises(_, peek) {
    const head = await peek.head();
    return /^\s*\[/.test(head) && hasKey(head, 'session_id') && /"words"\s*:\s*"/.test(head);
  },
  async *read(source, context) {
    async function* inOrder(): AsyncGenerator<Row[]> {
      const startOf = ({ value }: Row): number => Number(value.start_time) || 0;
      for await (const rows of await rowsOf(source)) {
        const sessions = [...groupBy(rows, ({ value }) => value.session_id ?? null).values()];
        yield sessions.flatMap((own) => own.sort((one, other) => startOf(one) - startOf(other)));
      }
    }
    yield* readSegments(source, inOrder(), context);
  },
};

async function rowsOf(source: Source): Promise<AsyncIterable<Row[]>> {
  return /^\s*\[/.test(await readHead(source)) ? jsonArrayRows(source) : readJsonLines(source);
}

function readSegments(
  source: Source,
  rows: AsyncIterable<Row[]>,
  context: ReadContext,
): ReturnType<typeof readRows> {
  return readRows(source, rows, {
    ...context,
    options: { ...context.options, rows: context.options.rows ?? 'utterances' },
  });
}

/** A cut holds supervisions, and a mixed cut holds other cuts. */
function supervisionsIn(row: Row['value']): Row['value'][] {
  const { supervisions, tracks, cut } = row;
  const inner = supervisions ?? tracks ?? (cut === undefined ? undefined : [cut]);
  if (Array.isArray(inner)) return inner.filter(isObject).flatMap(supervisionsIn);
  // Padding between tracks has neither.
  return 'recording_id' in row || 'text' in row ? [row] : [];
}

/** A recipe's folder holds the same segments as cuts, as supervisions, in Kaldi's files, and again in each subset. */
export function isNewSegment(
  { id, recording_id: recording, speaker, text }: Row['value'],
  where: string,
  context: ReadContext,
): boolean {
  if (typeof id !== 'string' || typeof text !== 'string') return true;
  const seen = context.once('segments', () => new Set<string>());
  const key = JSON.stringify([id, recording, speaker, text.trim().length]);
  if (!seen.has(key)) return Boolean(seen.add(key));
  context.leaveOut('rows', 'the same segment was read already', where);
  return false;
}
