// How good a set of links is, where the truth is known.
import { InputError, groupBy, sum } from '@parlance/core';
import { fileSource, readAllCsv, unguardText } from '@parlance/data/internal';
import type { ReportTable } from '@parlance/eval';
import type { VoiceLink } from './link.js';

/** How well links agree with the true speakers. */
export interface LinkMeasures {
  /** The voices that were measured: those with a true speaker, less those that came with a name. */
  voices: number;
  /** Among those voices. */
  truePeople: number;
  foundPeople: number;
  /** 1 for the true grouping, and about 0 by chance (Hubert and Arabie 1985). */
  adjustedRandIndex: number;
  /** The share of the joined pairs that are one person, and of the one-person pairs that were joined. */
  precision?: number;
  recall?: number;
  /** Joined pairs whose two voices are both at least 90% sure, and the share of them that is right. */
  surePairs: number;
  surePrecision?: number;
}

const SURE = 0.9;

/** `truth` gives speakers by document id. */
export function measureLinks(links: readonly VoiceLink[], truth: ReadonlyMap<string, string>): LinkMeasures {
  const known = links.filter(({ id, status }) => truth.has(id) && status !== 'named');
  if (known.length < 2)
    throw new InputError('Fewer than two of the linked voices have a true speaker to measure against.');
  type Key = (link: VoiceLink) => string;
  const pairs = (count: number): number => (count * (count - 1)) / 2;
  const sharing = (some: readonly VoiceLink[], key: Key): number =>
    sum([...groupBy(some, key).values()].map(({ length }) => pairs(length)));
  const found: Key = ({ person }) => person;
  const real: Key = ({ id }) => truth.get(id)!;
  const both: Key = (link) => JSON.stringify([found(link), real(link)]);
  const [joined, same, right] = [found, real, both].map((key) => sharing(known, key));
  const sure = known.filter(({ probability = 0 }) => probability >= SURE);
  const surePairs = sharing(sure, found);
  const byChance = (joined * same) / pairs(known.length);
  const ratio = (part: number, whole: number): number | undefined => (whole === 0 ? undefined : part / whole);
  return {
    voices: known.length,
    truePeople: new Set(known.map(real)).size,
    foundPeople: new Set(known.map(found)).size,
    adjustedRandIndex: ratio(right - byChance, (joined + same) / 2 - byChance) ?? 1,
    precision: ratio(right, joined),
    recall: ratio(right, same),
    surePairs,
    surePrecision: ratio(sharing(sure, both), surePairs),
  };
}

/** Reads CSV with the columns `id`, and `speaker` or `person`. */
export async function readTrueSpeakers(path: string): Promise<Map<string, string>> {
  const rows = await readAllCsv(await fileSource(path), {
    isHeader: (names) => names.includes('id') && (names.includes('speaker') || names.includes('person')),
    needs: 'the columns id and speaker',
  });
  const truth = new Map<string, string>();
  for (const { line, cells } of rows) {
    const [id, speaker] = [cells.id, cells.speaker ?? cells.person].map((cell = '') => unguardText(cell));
    if (!speaker) continue;
    if ((truth.get(id) ?? speaker) !== speaker)
      throw new InputError(`${path}:${line}: ${JSON.stringify(id)} has two speakers.`);
    truth.set(id, speaker);
  }
  return truth;
}

export function linkMeasuresTable(measures: LinkMeasures): ReportTable {
  const { adjustedRandIndex, precision, recall, surePrecision } = measures;
  return {
    caption: 'Against the true speakers',
    columns: ['adjusted Rand index', 'pair precision', 'pair recall', 'precision at 90% sure'].map(
      (label) => ({ label, digits: 3 }),
    ),
    rows: [[adjustedRandIndex, precision, recall, surePrecision]],
    note: `${measures.voices} voices of ${measures.truePeople} people came out as ${measures.foundPeople}. ${measures.surePairs} joined pairs were 90% sure.`,
  };
}
