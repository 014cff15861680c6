// Describes each run of a text by how the training speakers used it and its words. The network reads only these
// numbers and never a word, so what it has learnt holds in any kind of speech and any language.
import type { Weights } from '@parlance/engine';
import type { StoredPart } from '../parts.js';
import { tensorOf } from '../stored-values.js';
import { ID_BITS, LONGEST_RUN, type TextRuns } from './runs.js';

/** Logarithms. A lift compares the pairs of texts that share the run with what chance would give. */
export const USAGE = ['frequency', 'repetition', 'speakerLift', 'recordingLift', 'textsASpeaker'] as const;
const WORD_USAGE = ['frequency', 'repetition', 'speakerLift', 'recordingLift'] as const;

/** The network's inputs, in order. `rarest` is the run's rarest word, and `words` the mean over its words. */
export const INPUTS = [
  ...USAGE,
  'known',
  ...WORD_USAGE.map((name) => `rarest.${name}` as const),
  ...WORD_USAGE.map((name) => `words.${name}` as const),
  'uses',
  'rarest.uses',
  'rarest.letters',
  'textLength',
  'oneWord',
  'twoWords',
  'threeWords',
] as const;

const USUAL_WORDS = 600;
const USUAL_LETTERS = 5;
/** A float32 cannot hold an id, so it is stored in two halves. */
const HALF = 2 ** (ID_BITS / 2);

export interface UsageTable {
  ids: readonly number[];
  /** [1 + ids, USAGE]. The first row is for every other run. */
  usage: Float32Array;
}

export function storeUsage({ ids, usage }: UsageTable): Weights {
  const halves = Float32Array.from(ids.flatMap((id) => [Math.floor(id / HALF), id % HALF]));
  return {
    ids: { shape: [ids.length, 2], values: halves },
    usage: { shape: [1 + ids.length, USAGE.length], values: usage },
  };
}

export function readUsage(stored: StoredPart): UsageTable {
  const halves = tensorOf(stored, 'ids', [-1, 2]);
  const ids = Array.from(
    { length: halves.length / 2 },
    (_, row) => halves[2 * row] * HALF + halves[2 * row + 1],
  );
  return { ids, usage: tensorOf(stored, 'usage', [1 + ids.length, USAGE.length]) };
}

/** `frequency` is a third of the logarithm of how many texts have the run, up to a constant. */
export const FREQUENCY_UNIT = 3;

/** What each run can be expected to add to a product with another text: a common run is more often shared. */
export function worthOf(weights: Float64Array, inputs: Float32Array): Float64Array {
  const column = INPUTS.indexOf('frequency');
  return weights.map(
    (weight, run) => weight * Math.exp((FREQUENCY_UNIT / 2) * inputs[run * INPUTS.length + column]),
  );
}

/** The function gives [runs, INPUTS]. */
export function runDescriber({ ids, usage }: UsageTable): (text: TextRuns) => Float32Array {
  const startOf = new Map(ids.map((id, row) => [id, (1 + row) * USAGE.length]));
  return ({ words, runs, wordRuns }) => {
    const rows = Int32Array.from(runs, ({ id }) => startOf.get(id) ?? 0);
    const inputs = new Float32Array(runs.length * INPUTS.length);
    const textLength = Math.log(words.length / USUAL_WORDS);
    let at = 0;
    runs.forEach(({ start, size, count }, index) => {
      let rarest = start;
      for (let place = start + 1; place < start + size; place++) {
        if (usage[rows[wordRuns[place]]] < usage[rows[wordRuns[rarest]]]) rarest = place;
      }
      for (let column = 0; column < USAGE.length; column++) inputs[at++] = usage[rows[index] + column];
      inputs[at++] = Number(rows[index] > 0);
      for (let column = 0; column < WORD_USAGE.length; column++)
        inputs[at++] = usage[rows[wordRuns[rarest]] + column];
      for (let column = 0; column < WORD_USAGE.length; column++, at++) {
        for (let place = start; place < start + size; place++)
          inputs[at] += usage[rows[wordRuns[place]] + column] / size;
      }
      inputs[at++] = Math.log(count);
      inputs[at++] = Math.log(runs[wordRuns[rarest]].count);
      inputs[at++] = Math.log(words[rarest].length / USUAL_LETTERS);
      inputs[at++] = textLength;
      inputs[at + size - 1] = 1;
      at += LONGEST_RUN;
    });
    return inputs;
  };
}
