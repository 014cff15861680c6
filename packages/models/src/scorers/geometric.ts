// The scorers that have nothing to fit.
import { dot, unitLength } from '../maths.js';
import type { Scorer } from '../parts.js';

const SKETCH_SIZE = 256;

/** Unit length. Vectors of word counts are mostly zeros, and keep only their other entries. */
interface Direction {
  values: Float32Array;
  indices: Int32Array;
}

/** A zero vector has cosine 0 with everything. */
export const cosineScorer: Scorer<Direction> = {
  prepare(vector) {
    const unit = unitLength(vector);
    const indices: number[] = [];
    for (let index = 0; index < unit.length; index++) if (unit[index] !== 0) indices.push(index);
    return { values: Float32Array.from(indices, (index) => unit[index]), indices: Int32Array.from(indices) };
  },
  compare(left, right) {
    let total = 0;
    for (let i = 0, j = 0; i < left.indices.length && j < right.indices.length;) {
      if (left.indices[i] === right.indices[j]) total += left.values[i++] * right.values[j++];
      else if (left.indices[i] < right.indices[j]) i++;
      else j++;
    }
    return total;
  },
  // Exact for short vectors. Longer ones are folded, each fold with a sign of its own (a count sketch).
  sketch({ values, indices }) {
    const folded = new Float32Array(SKETCH_SIZE);
    indices.forEach((index, entry) => {
      const isNegated = Math.imul(Math.floor(index / SKETCH_SIZE), 0x9e3779b1) < 0;
      folded[index % SKETCH_SIZE] += isNegated ? -values[entry] : values[entry];
    });
    return folded;
  },
  effects(left, right) {
    const [one, other] = [left, right].map(unitLength);
    return Float64Array.from(one, (value, index) => value * other[index]);
  },
};

/** The negated Euclidean distance. */
export const distanceScorer: Scorer<Float32Array> = {
  prepare: (vector) => vector,
  compare(left, right) {
    const difference = Float64Array.from(left, (value, index) => value - right[index]);
    return 0 - Math.sqrt(dot(difference, difference));
  },
};
