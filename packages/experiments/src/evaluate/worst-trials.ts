// The trials that a model got most wrong.
import { InputError, groupBy } from '@parlance/core';
import type { Corpus, Document, ScoredTrial } from '@parlance/data';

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
  const labelled = trials.filter(({ same }) => same !== undefined);
  const distinct = [
    ...groupBy(labelled, ({ left, right }) => JSON.stringify([left, right].sort())).values(),
  ].map(([first]) => first);
  const ascending = distinct.sort((one, other) => one.score - other.score);
  const candidates = [...misplaced(ascending, true), ...misplaced(ascending.toReversed(), false)];
  const worst = candidates.sort((one, other) => other.outrankedBy - one.outrankedBy).slice(0, count);
  if (!corpus) return worst;
  for (const trial of worst) {
    const [left, right] = await corpus.read([trial.left, trial.right].map((id) => corpus.rowOf(id)!));
    trial.documents = [left, right];
  }
  return worst;
}

/** The trials of one class that rank behind some of the other. `ordered` starts at that class's wrong end. */
function misplaced(ordered: readonly ScoredTrial[], same: boolean): WorstTrial[] {
  const others = ordered.filter((trial) => trial.same !== same).length;
  let ahead = others;
  return [...groupBy(ordered, ({ score }) => score).values()].flatMap((tied) => {
    const own = tied.filter((trial) => trial.same === same);
    const tiedOthers = tied.length - own.length;
    ahead -= tiedOthers;
    const outrankedBy = (ahead + tiedOthers / 2) / others;
    return outrankedBy > 0
      ? own.map((trial): WorstTrial => ({ ...trial, kind: same ? 'miss' : 'false alarm', outrankedBy }))
      : [];
  });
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
