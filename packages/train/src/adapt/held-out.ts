// Scores pairs of the user's documents by models that saw neither, so that every document serves to fit and to test.
import { Random, type TaskOptions, groupBy, reportProgress } from '@parlance/core';
import { type Document, cropWords, spokenWords } from '@parlance/data';
import { type LoadOptions, type Model, type StoredModel, openModel } from '@parlance/models';
import { type Overlap, type Phrases, loadPhrases, overlapOf } from '@parlance/models/internal';
import { FITTED_LENGTHS } from '../calibration/probes.js';
import { speakerKey } from '../data/vocabulary.js';
import { type LineReader, type LineReading, type LineSide, openLineReader } from '../fit/line-reader.js';
import { fitOwnHabits, halvesOf } from './own-habits.js';
import { fitOwnLines } from './own-lines.js';
import { networkFor, ownPhrases } from './own-phrases.js';
import { recentred } from './recentre.js';

const FOLDS = 4;
const PROBED_A_FOLD = 60;
const PROBED_A_GROUP = 10;
const PAIRS_A_KIND = 600;

/**
 * `same` and `strangers` follow the labels. Without labels, `strangers` are any two documents of different recordings,
 * so a few of them have one speaker. `partners` are two voices of one recording, and `halves` two parts of one document.
 */
export type PairKind = 'same' | 'strangers' | 'partners' | 'halves';

export interface HeldOutPair {
  kind: PairKind;
  words: readonly [number, number];
  /** Neither text was cut short. */
  isWhole: boolean;
  /** By the user's own habits, and by the model that is being adapted. */
  scores: readonly [own: number, parent: number];
  /** Only where there are labels. */
  overlap?: Overlap;
  /** Only where there are labels and line breaks. */
  lines?: LineReading;
}

interface Side {
  words: number;
  prepared: unknown[];
  runs?: Parameters<typeof overlapOf>[0];
  lines?: LineSide;
}

/** `vectors` are the parent's, one for each document. `speakers` counts the labelled speakers that recur. */
export async function heldOutPairs(
  documents: readonly Document[],
  parent: { model: Model; vectors: readonly Float32Array[] },
  speakers: number,
  options: LoadOptions,
): Promise<HeldOutPair[]> {
  const random = new Random(0, 'held-out pairs');
  const pairs: HeldOutPair[] = [];
  const quiet: TaskOptions = { signal: options.signal };
  for (const [done, groups] of foldsOf(documents, speakers > 0, random).entries()) {
    await reportProgress(options, { task: 'cross-validating', done, total: FOLDS });
    const held = new Set(groups.flat());
    const rest = [...documents.keys()].filter((index) => !held.has(index));
    const known = rest.map((index) => documents[index]);
    const phrases =
      speakers > 0 ? loadPhrases(await ownPhrases(known, networkFor(parent.model.stored), quiet)) : undefined;
    const lines = speakers > 0 ? await fitOwnLines(known, speakers, quiet) : undefined;
    const parts = { phrases, reader: lines && (await openLineReader(lines, quiet)) };
    const fitted: StoredModel[] = [
      await fitOwnHabits(known, speakers, quiet),
      recentred(
        parent.model,
        rest.map((index) => parent.vectors[index]),
      ),
    ];
    const models: Model[] = [];
    try {
      for (const stored of fitted) models.push(await openModel(stored, options));
      const probed = groups
        .flatMap((group) => group.slice(0, PROBED_A_GROUP))
        .slice(0, PROBED_A_FOLD)
        .map((index) => documents[index]);
      pairs.push(...(await scorePairs(probed, models, parts, random, quiet)));
    } finally {
      for (const model of models) await model.dispose();
    }
  }
  return pairs;
}

/** A speaker's documents stay together. Without labels a recording's do, unless there are too few recordings. */
function foldsOf(documents: readonly Document[], isLabelled: boolean, random: Random): number[][][] {
  const recordings = groupBy(
    documents.keys(),
    (index) => documents[index].conversation ?? documents[index].id,
  );
  const groups =
    isLabelled || recordings.size < 2 * FOLDS
      ? groupBy(documents.keys(), (index) => speakerKey(documents[index]))
      : recordings;
  const folds = Array.from({ length: FOLDS }, (): number[][] => []);
  for (const group of random.shuffled(groups.values()).sort((one, other) => other.length - one.length)) {
    const emptiest = folds.reduce((least, fold) => (fold.length < least.length ? fold : least));
    emptiest.push(random.shuffled(group));
  }
  return folds.map((fold) => random.shuffled(fold));
}

async function scorePairs(
  documents: readonly Document[],
  models: readonly Model[],
  { phrases, reader }: { phrases?: Phrases; reader?: LineReader },
  random: Random,
  options: TaskOptions,
): Promise<HeldOutPair[]> {
  const sidesOf = async (texts: readonly string[][]): Promise<Side[]> => {
    const sides = texts.map((text): Side => ({ words: spokenWords(text).length, prepared: [] }));
    for (const model of models) {
      const vectors = await model.embed(texts, { ...options, trimmed: true });
      vectors.forEach((vector, index) => sides[index].prepared.push(model.scorer.prepare(vector)));
    }
    const packed = await phrases?.embed(
      texts.map((utterances) => ({ utterances })),
      options,
    );
    packed?.forEach((vector, index) => (sides[index].runs = phrases!.scorer.prepare(vector)));
    (await reader?.prepare(texts))?.forEach((lines, index) => (sides[index].lines = lines));
    return sides;
  };
  const pairOf = (kind: PairKind, left: Side, right: Side, isWhole: boolean): HeldOutPair => {
    const [own, parent] = models.map(({ scorer }, index) =>
      scorer.compare(left.prepared[index], right.prepared[index]),
    );
    const overlap = left.runs && overlapOf(left.runs, right.runs!);
    const lines = reader?.compare(left.lines!, right.lines!);
    return { kind, words: [left.words, right.words], isWhole, scores: [own, parent], overlap, lines };
  };
  const candidates = documents.flatMap((left, one) =>
    documents.slice(0, one).flatMap((right, other) => {
      const kind = kindOf(left, right);
      return kind ? [{ kind, one, other }] : [];
    }),
  );
  const chosen = [...groupBy(random.shuffled(candidates), ({ kind }) => kind).values()].flatMap((own) =>
    own.slice(0, PAIRS_A_KIND),
  );

  const whole = await sidesOf(documents.map(({ utterances }) => utterances));
  const halves = await sidesOf(documents.flatMap(({ utterances }) => halvesOf(utterances)));
  const pairs = [
    ...chosen.map(({ kind, one, other }) => pairOf(kind, whole[one], whole[other], true)),
    ...documents.map((_, index) => pairOf('halves', halves[2 * index], halves[2 * index + 1], false)),
  ];
  for (const length of FITTED_LENGTHS) {
    const long = [...documents.keys()].filter((index) => whole[index].words > 1.25 * length);
    const crops = await sidesOf(
      long.map((index) =>
        cropWords(documents[index].utterances, length, random.below(whole[index].words - length)),
      ),
    );
    const cropOf = new Map(long.map((index, place) => [index, crops[place]]));
    for (const { kind, one, other } of chosen) {
      const [left, right] = [cropOf.get(one), cropOf.get(other)];
      if (left && right) pairs.push(pairOf(kind, left, right, false));
    }
  }
  return pairs;
}

function kindOf(left: Document, right: Document): PairKind | undefined {
  if (left.domain !== right.domain) return undefined;
  const isOneRecording = left.conversation !== undefined && left.conversation === right.conversation;
  if (speakerKey(left) === speakerKey(right)) return isOneRecording ? undefined : 'same';
  return isOneRecording ? 'partners' : 'strangers';
}
