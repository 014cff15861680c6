// The few dense operations that inference needs. Matrices are row-major; sums are in double precision.

export type Numbers = Float32Array | Float64Array;

export function dot(left: Numbers, right: Numbers): number {
  let total = 0;
  for (let index = 0; index < left.length; index++) total += left[index] * right[index];
  return total;
}

/** Adds `factor` times one row of a [rows, target.length] matrix to `target`. */
export function addRow(target: Float64Array, matrix: Float32Array, row: number, factor: number): void {
  const start = row * target.length;
  for (let column = 0; column < target.length; column++) target[column] += factor * matrix[start + column];
}

/** vector [n] · matrix [n, columns], plus `bias` [columns]. */
export function project(
  vector: Numbers,
  matrix: Float32Array,
  columns: number,
  bias?: Numbers,
): Float64Array {
  const result = bias ? new Float64Array(bias) : new Float64Array(columns);
  let row = 0;
  // Four rows at a time read and write the result a quarter as often. They are added in the same order.
  for (; row + 4 <= vector.length; row += 4) {
    const [a, b, c, d] = [vector[row], vector[row + 1], vector[row + 2], vector[row + 3]];
    if (a === 0 && b === 0 && c === 0 && d === 0) continue;
    for (let column = 0, at = row * columns; column < columns; column++, at++) {
      result[column] =
        result[column] +
        a * matrix[at] +
        b * matrix[at + columns] +
        c * matrix[at + 2 * columns] +
        d * matrix[at + 3 * columns];
    }
  }
  for (; row < vector.length; row++) addRow(result, matrix, row, vector[row]);
  return result;
}

/** A zero vector stays zero. */
export function unitLength(vector: Numbers): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  const result = new Float32Array(vector.length);
  for (let index = 0; index < vector.length; index++) result[index] = vector[index] / length;
  return result;
}

/** The mean square root of a Poisson count with this mean, to within 2%. */
export function expectedRoot(mean: number): number {
  return mean / Math.sqrt(mean + 0.25 + 0.75 / (1 + 0.9 * mean));
}
