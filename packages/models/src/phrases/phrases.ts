// The part of a model that looks at the words and phrases that two texts share, however rare. Shared habits add to the
// score. A shared subject makes even strangers' texts alike in every way, so what it explains is taken off again.
import { z } from 'zod';
import { embedEach } from '../encoders/counting/terms.js';
import { type Contribution, remainder } from '../contribution.js';
import type { Encoder, Scorer, StoredPart, Transcript } from '../parts.js';
import { settingsOf } from '../stored-values.js';
import { CENTRED_UNIT, readCentre } from './centre.js';
import { type ByRole, readNetwork, weighRuns } from './network.js';
import { type RunSet, cosineOf, keptId, pack, unpack } from './packing.js';
import { findRuns, wordingOf } from './runs.js';
import { readUsage, runDescriber, worthOf } from './usage.js';

/** The runs that a vector keeps. A subject shows in a few heavy ones. */
const KEPT = { habit: 2048, subject: 256 };
/** Keeps the root's slope finite where nothing is shared. */
export const COSINE_FLOOR = 1e-3;

/** Each term is `weight` × (the overlap, up to `most`, less `from`). The subject's is never below 0, and is subtracted. */
const termSchema = z.object({ weight: z.number().min(0), from: z.number(), most: z.number() });
/** People who talk of one subject also echo each other, so the habits count exp(−`fade` × the subject's excess). */
const weighingSchema = z.object({ habit: termSchema, subject: termSchema, fade: z.number().min(0) });
export type PhraseWeighing = z.output<typeof weighingSchema>;

/** Each role's cosine, on a scale that rises more slowly where much is shared. */
export interface Overlap extends ByRole<number> {
  /** Below 1 for texts too short to fill their vectors. They give smaller scores, so their phrases count for less too. */
  fullness: number;
}

export interface PhraseSets extends ByRole<RunSet> {
  /** What centring takes off the habits' cosine for this text, in a part that has a centre. */
  stock?: number;
}

export interface Phrases extends Encoder {
  scorer: Scorer<PhraseSets>;
  /** They add up to the scorer's score. */
  contributions(left: Transcript, right: Transcript): Contribution[];
}

function habitOverlap(left: PhraseSets, right: PhraseSets, cosine: number): number {
  if (left.stock === undefined) return Math.sqrt(cosine + COSINE_FLOOR);
  return Math.asinh((cosine - (left.stock + right.stock!)) / CENTRED_UNIT);
}

export function overlapOf(left: PhraseSets, right: PhraseSets): Overlap {
  return {
    habit: habitOverlap(left, right, cosineOf(left.habit, right.habit)),
    subject: Math.sqrt(cosineOf(left.subject, right.subject) + COSINE_FLOOR),
    fullness: ((left.habit.codes.length * right.habit.codes.length) / KEPT.habit ** 2) ** 0.25,
  };
}

export function phraseTerms({ habit, subject, fade }: PhraseWeighing, overlap: Overlap): ByRole<number> {
  const excess = Math.max(Math.min(overlap.subject, subject.most) - subject.from, 0);
  return {
    habit:
      overlap.fullness *
      habit.weight *
      (Math.min(overlap.habit, habit.most) - habit.from) *
      Math.exp(-fade * excess),
    subject: overlap.fullness * subject.weight * excess,
  };
}

export function phraseScore(weighing: PhraseWeighing, overlap: Overlap): number {
  const { habit, subject } = phraseTerms(weighing, overlap);
  return habit - subject;
}

/** A part without a weighing only carries its network, for the models that are built on this one. */
export function isScored(stored: StoredPart | undefined): stored is StoredPart {
  return stored?.settings.habit !== undefined;
}

export function loadPhrases(stored: StoredPart): Phrases {
  const weighing = settingsOf(stored, weighingSchema);
  const network = readNetwork(stored);
  const describe = runDescriber(readUsage(stored));
  const stockOf = readCentre(stored);
  const dimension = KEPT.habit + KEPT.subject;
  const vectorOf = ({ utterances }: Transcript): Float32Array => {
    const text = findRuns(utterances);
    const inputs = describe(text);
    const { habit, subject } = weighRuns(network, inputs);
    const vector = new Float32Array(dimension);
    // Once centred, a common run tells as much by its absence, so it must not be dropped for being light.
    pack(text.runs, habit, vector.subarray(0, KEPT.habit), stockOf && worthOf(habit, inputs));
    pack(text.runs, subject, vector.subarray(KEPT.habit));
    return vector;
  };
  const prepare = (vector: Float32Array): PhraseSets => {
    const habit = unpack(vector.subarray(0, KEPT.habit));
    return { habit, subject: unpack(vector.subarray(KEPT.habit)), stock: stockOf?.(habit) };
  };

  const contributions = (left: Transcript, right: Transcript): Contribution[] => {
    const [one, other] = [left, right].map((text) => prepare(vectorOf(text)));
    const overlap = overlapOf(one, other);
    const terms = phraseTerms(weighing, overlap);
    const unshared = phraseTerms(weighing, { ...overlap, habit: habitOverlap(one, other, 0) }).habit;
    const products = new Map<number, number>();
    const cosine = cosineOf(one.habit, other.habit, (id, product) =>
      products.set(id, (products.get(id) ?? 0) + product),
    );
    const texts = [left, right].map(({ utterances }) => findRuns(utterances));
    const [leftRuns, rightRuns] = texts.map(({ runs }) => new Map(runs.map((run) => [keptId(run), run])));
    const shared = [...products].map(([id, product]): Contribution => {
      const run = leftRuns.get(id)!;
      const feature = wordingOf(texts[0], run);
      const contribution = ((terms.habit - unshared) * product) / cosine;
      // About one pair of texts in four has two different runs with one id.
      if (feature !== wordingOf(texts[1], rightRuns.get(id)!))
        return remainder('phrases that were taken for each other', contribution);
      const view = run.size === 1 ? 'words' : 'phrases';
      return { view, feature, leftCount: run.count, rightCount: rightRuns.get(id)!.count, contribution };
    });
    return [
      ...shared,
      remainder('the phrases that any two texts share', unshared),
      ...(terms.subject > 0 ? [remainder('what a shared subject explains', -terms.subject)] : []),
    ];
  };
  const compare = (left: PhraseSets, right: PhraseSets): number =>
    phraseScore(weighing, overlapOf(left, right));
  return {
    dimension,
    embed: (transcripts, options) => embedEach(transcripts, vectorOf, options),
    scorer: { prepare, compare },
    contributions,
  };
}
