// LUAR's batches: an episode from each document, with each distinct utterance packed once.
import type { Random } from '@parlance/core';
import type { Arrays } from '@parlance/engine';
import type { Draw } from '../../../network/definition.js';
import { zeros } from '../../../network/initialisers.js';
import { keyOf, roundUpToBucket, roundUpToShare } from '../../../network/padding.js';
import type { Transcript } from '../../../parts.js';
import { packRows } from '../packing.js';
import type { LuarRecipe } from './recipe.js';

const ROW_BUCKET_RATIO = 1.03;

/** The cube root of a uniform number follows Beta(3, 1). */
export function drawEpisodeLength({ episodeLength, episodeSize }: LuarRecipe, random: Random): number {
  return episodeSize === 'fixed'
    ? episodeLength
    : 1 + Math.ceil((episodeLength - 1) * Math.cbrt(random.uniform()));
}

function drawEpisode(
  utterances: readonly string[],
  length: number,
  recipe: LuarRecipe,
  random: Random,
): readonly string[] {
  if (recipe.episodeOrder === 'scattered') return random.shuffled(utterances).slice(0, length);
  const start = random.below(Math.max(utterances.length - length, 0) + 1);
  return utterances.slice(start, start + length);
}

/** A document shorter than the episode gives all that it has. Without a draw, every document does. */
export function drawEpisodes(
  transcripts: readonly Transcript[],
  recipe: LuarRecipe,
  draw?: Draw,
): (readonly string[])[] {
  const documents = transcripts.map(({ utterances }) => (utterances.length > 0 ? utterances : ['']));
  if (!draw) return documents;
  const length = drawEpisodeLength(recipe, draw.batch);
  return documents.map((utterances, index) => drawEpisode(utterances, length, recipe, draw.each[index]));
}

/**
 * `ids`, `positions`, `segments` and the dropout `keys` are [rows, rowLength]. `episodes` [documents, width] names each utterance's
 * segment where `episodeMask` is 1. Unused places belong to a last, spare segment. Only `rows` varies with the text.
 */
export function packEpisodes(
  episodes: readonly (readonly string[])[],
  encode: (utterance: string) => number[],
  { rowLength, width, fewShapes }: { rowLength: number; width: number; fewShapes?: boolean },
): Arrays {
  const spare = episodes.length * width;
  const segmentOf = new Map<string, number>();
  const sequences: number[][] = [];
  const indices = { shape: [episodes.length, width], values: new Int32Array(spare) };
  const episodeMask = zeros(indices.shape);
  episodes.forEach((utterances, document) =>
    utterances.forEach((utterance, place) => {
      const ids = encode(utterance);
      const key = ids.join();
      if (!segmentOf.has(key)) segmentOf.set(key, sequences.push(ids) - 1);
      indices.values[document * width + place] = segmentOf.get(key)!;
      episodeMask.values[document * width + place] = 1;
    }),
  );
  // An even number of rows can be cut into two lanes.
  const { ids, positions, segments } = packRows(sequences, rowLength, (rows) =>
    fewShapes ? roundUpToShare(rows, spare) : 2 * roundUpToBucket(rows / 2, ROW_BUCKET_RATIO),
  );
  const sequenceKeys = sequences.map(keyOf);
  const keys = segments.values.map(
    (segment, place) => (sequenceKeys[segment] ?? 0) + positions.values[place],
  );
  return {
    ids,
    positions,
    keys: { ...ids, values: keys },
    segments: { ...segments, values: segments.values.map((segment) => (segment < 0 ? spare : segment)) },
    tokenCounts: {
      shape: [spare + 1],
      values: Float32Array.from({ length: spare + 1 }, (_, index) => sequences.at(index)?.length ?? 1),
    },
    episodes: indices,
    episodeMask,
  };
}
