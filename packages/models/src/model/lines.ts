// The part of a model that reads line breaks. How people begin and end their turns tells them apart, but two texts that
// an unfamiliar tool has cut look alike for that alone. So a second opinion that reads the lines moves the score only
// where both texts are cut as the training texts were, and never far.
import { type TaskOptions, sum } from '@parlance/core';
import { usualBreaks } from '../calibration/breaks.js';
import { type Contribution, remainder } from '../contribution.js';
import type { Encoder, Scorer, Transcript } from '../parts.js';
import type { LineWeighing, StoredLines } from './description.js';
import { mergeContributions } from './explain.js';
import { fusionScorer, joinVectors, outsideSpaces } from './fusion.js';

/** An uncalibrated model that reads the lines. */
interface Reader {
  dimension: number;
  scorer: Scorer;
  embed(texts: readonly Transcript[], options: TaskOptions & { trimmed: true }): Promise<Float32Array[]>;
  explain(left: Transcript, right: Transcript, options: { trimmed: true }): Promise<Contribution[]>;
  dispose(): Promise<void>;
}

interface Explained {
  score: number;
  contributions: Contribution[];
}

interface Side {
  /** From 1 for lines that are cut as in training, to 0. */
  usual: number;
  prepared: unknown;
}

export interface Lines extends Encoder {
  /** Scores a vector of `main` that is followed by one of this part. */
  joinedTo(main: { scorer: Scorer; dimension: number }): Scorer;
  /** The score and contributions of `main`, with what the lines change in them. */
  explain(main: Explained, left: Transcript, right: Transcript, options: TaskOptions): Promise<Explained>;
}

/** How far the reader's score moves the `main` one, for two texts with usual lines. */
export function lineShift({ scale, offset, share, most }: LineWeighing, main: number, read: number): number {
  return most * Math.tanh((share * (scale * read + offset - main)) / most);
}

export function openLines({ weighing, breaks }: StoredLines, reader: Reader): Lines {
  const usualOf = usualBreaks(breaks);
  const embed: Lines['embed'] = async (transcripts, options) =>
    (await reader.embed(transcripts, { ...options, trimmed: true })).map((vector, index) =>
      joinVectors([vector, Float32Array.of(usualOf(transcripts[index].utterances))]),
    );
  const sideOf = (vector: Float32Array): Side => {
    const usual = vector[reader.dimension];
    return { usual, prepared: usual && reader.scorer.prepare(vector.subarray(0, reader.dimension)) };
  };
  const readOf = (left: Side, right: Side): number => reader.scorer.compare(left.prepared, right.prepared);
  const shiftOf = (left: Side, right: Side, main: () => number): number => {
    const usual = left.usual * right.usual;
    return usual && usual * lineShift(weighing, main(), readOf(left, right));
  };

  return {
    dimension: reader.dimension + 1,
    embed,
    dispose: () => reader.dispose(),
    joinedTo(main): Scorer<unknown[]> {
      const alone = fusionScorer([1], [main]);
      return {
        ...alone,
        prepare: (vector) => [...alone.prepare(vector), sideOf(vector.subarray(main.dimension))],
        compare(left, right) {
          const score = alone.compare(left, right);
          return score + shiftOf(left[1] as Side, right[1] as Side, () => score);
        },
        outsideSpaces: (left, right) =>
          outsideSpaces(main.scorer, left[0], right[0]) +
          shiftOf(left[1] as Side, right[1] as Side, () => alone.compare(left, right)),
      };
    },
    async explain(main, left, right, options) {
      const [one, other] = (await embed([left, right], options)).map(sideOf);
      const shift = shiftOf(one, other, () => main.score);
      if (shift === 0) return main;
      // The new score is a mix of the two opinions, and each one's contributions count by its share of that mix.
      const read = readOf(one, other);
      const share = shift / (weighing.scale * read + weighing.offset - main.score);
      const contributions = await reader.explain(left, right, { ...options, trimmed: true });
      const rest = weighing.scale * (read - sum(contributions.map(({ contribution }) => contribution)));
      return {
        score: main.score + shift,
        contributions: mergeContributions([
          { weight: 1 - share, contributions: main.contributions },
          { weight: share * weighing.scale, contributions },
          { weight: share, contributions: [remainder('reading the lines too', weighing.offset + rest)] },
        ]),
      };
    },
  };
}
