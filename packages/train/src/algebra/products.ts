// Products of a sparse matrix, held as rows, with a dense one. Single precision.
import { BLOCK_COLUMNS, type Kernels, compileKernels, reserve } from './kernels.js';

export interface SparseRow {
  indices: Int32Array;
  values: Float32Array;
}

export function sparseRow(vector: ArrayLike<number>): SparseRow {
  const indices: number[] = [];
  for (let index = 0; index < vector.length; index++) if (vector[index] !== 0) indices.push(index);
  const values = new Float32Array(indices.length);
  for (let entry = 0; entry < indices.length; entry++) values[entry] = vector[indices[entry]];
  return { indices: new Int32Array(indices), values };
}

/** Owns the memory in which products are worked out. Dense matrices are row-major. */
export class Multiplier {
  readonly #kernels: Kernels = compileKernels();

  /** rows [n, inner] · dense [inner, columns] → [n, columns]. */
  times(rows: readonly SparseRow[], dense: Float32Array, columns: number): Float32Array {
    const inner = dense.length / columns;
    const { floats, width, rowAt, visit } = this.#arrange(inner, columns);
    for (let row = 0; row < inner; row++)
      floats.set(dense.subarray(row * columns, (row + 1) * columns), row * width);
    const result = new Float32Array(rows.length * columns);
    rows.forEach((row, index) => {
      floats.fill(0, rowAt, rowAt + width);
      visit('gather', row);
      result.set(floats.subarray(rowAt, rowAt + columns), index * columns);
    });
    return result;
  }

  /** The transpose of rows [n, inner] · dense [n, columns] → [inner, columns]. */
  transposedTimes(
    rows: readonly SparseRow[],
    inner: number,
    dense: Float32Array,
    columns: number,
  ): Float32Array {
    const { floats, width, rowAt, visit } = this.#arrange(inner, columns);
    rows.forEach((row, index) => {
      floats.set(dense.subarray(index * columns, (index + 1) * columns), rowAt);
      visit('scatter', row);
    });
    const result = new Float32Array(inner * columns);
    for (let row = 0; row < inner; row++)
      result.set(floats.subarray(row * width, row * width + columns), row * columns);
    return result;
  }

  /** Lays out, in zeroed memory: a matrix [inner, width], one dense row [width], and one sparse row. */
  #arrange(
    inner: number,
    columns: number,
  ): {
    floats: Float32Array;
    width: number;
    rowAt: number;
    visit: (kernel: 'gather' | 'scatter', row: SparseRow) => void;
  } {
    const width = Math.ceil(columns / BLOCK_COLUMNS) * BLOCK_COLUMNS;
    const rowAt = inner * width;
    const { floats, visit } = rowVisitor(this.#kernels, rowAt + width, inner, width);
    floats.fill(0, 0, rowAt + width);
    return { floats, width, rowAt, visit: (kernel, row) => visit(kernel, row, 0, rowAt) };
  }
}

export interface RowVisitor {
  floats: Float32Array;
  /** Runs a kernel between the matrix and the dense row that start at these places in `floats`. */
  visit: (kernel: 'gather' | 'scatter', row: SparseRow, matrixAt: number, denseAt: number) => void;
}

/** For matrices [inner, width] in the first `used` numbers of the memory. The sparse row is kept after them. */
export function rowVisitor(kernels: Kernels, used: number, inner: number, width: number): RowVisitor {
  const valuesAt = used + inner;
  const { floats, integers } = reserve(kernels, valuesAt + inner);
  return {
    floats,
    visit(kernel, { indices, values }, matrixAt, denseAt) {
      integers.set(indices, used);
      floats.set(values, valuesAt);
      const end = used + indices.length;
      for (let column = 0; column < width; column += BLOCK_COLUMNS) {
        kernels[kernel](
          4 * used,
          4 * end,
          4 * valuesAt,
          4 * (matrixAt + column),
          4 * width,
          4 * (denseAt + column),
        );
      }
    },
  };
}
