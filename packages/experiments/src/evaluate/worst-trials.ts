// The trials that a model got most wrong.
import { InputError } from '@parlance/core';
import type { Corpus, Document, ScoredTrial } from '@parlance/data';

/** One of the trials that a model got most wrong. */
export interface WorstTrial extends ScoredTrial {
  /** A miss is one speaker with a low score, and a false alarm two speakers with a high one. */
  kind: 'miss' | 'false alarm';
  /** The share of the other class that is on the wrong side of this trial's score, ties counting half. */
  outrankedBy: number;
  /** If there is a corpus to read them from. */
  documents?: [left: Document, right: Document];
}

/** The `count` worst, the worst first. A pair that several levels share counts once. */
export async function worstTrials(
  trials: readonly ScoredTrial[],
  count: number,
  corpus?: Corpus,
): Promise<WorstTrial[]> {
  if (!Number.isInteger(count) || count < 0) {
    throw new InputError(`The number of errors to show must be a whole number, 0 or more, not ${count}.`);
  }
  const ascending = distinctPairs(trials).sort((one, other) => one.score - other.score);
  const candidates = [...misplaced(ascending, true, count), ...misplaced(ascending.reverse(), false, count)];
  const worst = candidates.sort((one, other) => other.outrankedBy - one.outrankedBy).slice(0, count);
  if (!corpus) return worst;
  for (const trial of worst) {
    const [left, right] = await corpus.read([trial.left, trial.right].map((id) => corpus.rowOf(id)!));
    trial.documents = [left, right];
  }
  return worst;
}

/** The first labelled trial of each two documents. */
function distinctPairs(trials: readonly ScoredTrial[]): ScoredTrial[] {
  const partners = new Map<string, Set<string>>();
  return trials.filter(({ left, right, same }) => {
    const [first, second] = left < right ? [left, right] : [right, left];
    const known = partners.get(first) ?? new Set();
    if (same === undefined || known.has(second)) return false;
    partners.set(first, known.add(second));
    return true;
  });
}

/** Some `count` trials of one class that rank behind the most of the other. `ordered` starts at that class's wrong end. */
function misplaced(ordered: readonly ScoredTrial[], same: boolean, count: number): WorstTrial[] {
  const others = ordered.filter((trial) => trial.same !== same).length;
  const found: WorstTrial[] = [];
  for (let start = 0, end = 0, ahead = others; start < ordered.length && found.length < count; start = end) {
    do end++;
    while (ordered[end]?.score === ordered[start].score);
    const own = ordered.slice(start, end).filter((trial) => trial.same === same);
    const tiedOthers = end - start - own.length;
    ahead -= tiedOthers;
    const outrankedBy = (ahead + tiedOthers / 2) / others;
    if (!(outrankedBy > 0)) break;
    for (const trial of own.slice(0, count))
      found.push({ ...trial, kind: same ? 'miss' : 'false alarm', outrankedBy });
  }
  return found;
}

export interface ErrorText {
  headline: string;
  /** Left and right: each document's id and labels, and the start of its text. */
  sides: { label: string; excerpt: string[] }[];
}

export function describeWorstTrial(trial: WorstTrial, excerptCharacters: number): ErrorText {
  const sides = ([0, 1] as const).map((side) => ({
    label: labelOf(trial, side),
    excerpt: trial.documents ? excerptOf(trial.documents[side], excerptCharacters) : [],
  }));
  return { headline: headlineOf(trial), sides };
}

function headlineOf({ kind, level, score, llr, outrankedBy }: WorstTrial): string {
  const evidence = llr === undefined ? `score ${score.toPrecision(4)}` : `log ratio ${llr.toFixed(2)}`;
  const share = `${(100 * outrankedBy).toFixed(1)}%`;
  const place = level ? ` on ${level}` : '';
  return kind === 'miss'
    ? `Miss${place}: one speaker, ${evidence}, below ${share} of the different-speaker trials`
    : `False alarm${place}: two speakers, ${evidence}, above ${share} of the same-speaker trials`;
}

function labelOf(trial: WorstTrial, side: 0 | 1): string {
  const { topic, gender, role, utterances } = trial.documents?.[side] ?? {};
  const speaker = side === 0 ? trial.leftSpeaker : trial.rightSpeaker;
  const labels = Object.entries({ speaker, gender, role, topic, utterances: utterances?.length })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${value}`);
  return [side === 0 ? trial.left : trial.right, ...labels].join(', ');
}

function excerptOf({ utterances }: Document, characters: number): string[] {
  const excerpt: string[] = [];
  let room = characters;
  for (const utterance of utterances) {
    const letters = [...utterance];
    if (letters.length > room) return [...excerpt, `${letters.slice(0, Math.max(room, 0)).join('')}…`];
    excerpt.push(utterance);
    room -= letters.length + 1;
  }
  return excerpt;
}
