// Products of a matrix that is held as sparse rows with a dense, row-major one, in single precision.
import { range } from '@parlance/core';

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

/** rows [n, inner] · dense [inner, columns] → [n, columns]. */
export type Times = (rows: readonly SparseRow[], dense: Float32Array, columns: number) => Float32Array;

/** One pass over a row works out this many columns, which fill eight vector registers. */
const BLOCK = 32;
const PAGE_BYTES = 1 << 16;

const eachRegister = (line: (register: number) => string): string =>
  range(BLOCK / 4)
    .map(line)
    .join('\n');

/**
 * The inner loop, in WebAssembly's text format: sums += value × matrix[index] over the entries of one row. JavaScript
 * has no vector instructions, and takes three to four times as long. Every argument is an address or a length in bytes.
 */
const INNER_LOOP = `
(module
  (memory (export "memory") 1)
  (func (export "addUp")
    (param $entry i32) (param $end i32) (param $toValue i32) (param $matrix i32) (param $stride i32) (param $sums i32)
    (local $row i32) (local $value v128) ${eachRegister((at) => `(local $sum${at} v128)`)}
    (block $done
      (loop $next
        (br_if $done (i32.ge_u (local.get $entry) (local.get $end)))
        (local.set $row (i32.add (local.get $matrix) (i32.mul (i32.load (local.get $entry)) (local.get $stride))))
        (local.set $value (v128.load32_splat (i32.add (local.get $entry) (local.get $toValue))))
        ${eachRegister(
          (at) => `(local.set $sum${at} (f32x4.add (local.get $sum${at})
            (f32x4.mul (local.get $value) (v128.load offset=${16 * at} (local.get $row)))))`,
        )}
        (local.set $entry (i32.add (local.get $entry) (i32.const 4)))
        (br $next)))
    ${eachRegister((at) => `(v128.store offset=${16 * at} (local.get $sums) (local.get $sum${at}))`)}))`;

interface Loop {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  addUp(entry: number, end: number, toValue: number, matrix: number, stride: number, sums: number): void;
}

// Node has WebAssembly, but TypeScript declares it only among the browser's types.
declare const WebAssembly: { instantiate(bytes: Uint8Array): Promise<{ instance: { exports: Loop } }> };

let assembled: Uint8Array | undefined;

/** It needs no native runtime, and gives the same bits on every machine. */
export async function openMultiplier(): Promise<Times> {
  assembled ??= (await (await import('wabt')).default())
    .parseWat('products.wat', INNER_LOOP)
    .toBinary({}).buffer;
  const loop = (await WebAssembly.instantiate(assembled)).instance.exports;
  return (rows, dense, columns) => {
    const inner = dense.length / columns;
    const width = Math.ceil(columns / BLOCK) * BLOCK;
    // The memory holds the matrix [inner, width], a row of sums, and one sparse row's indices and values.
    const sumsAt = inner * width;
    const indicesAt = sumsAt + width;
    const missing = 4 * (indicesAt + 2 * inner) - loop.memory.buffer.byteLength;
    if (missing > 0) loop.memory.grow(Math.ceil(missing / PAGE_BYTES));
    const [floats, integers] = [new Float32Array(loop.memory.buffer), new Int32Array(loop.memory.buffer)];
    floats.fill(0, 0, sumsAt);
    for (let row = 0; row < inner; row++)
      floats.set(dense.subarray(row * columns, (row + 1) * columns), row * width);

    const result = new Float32Array(rows.length * columns);
    rows.forEach(({ indices, values }, row) => {
      integers.set(indices, indicesAt);
      floats.set(values, indicesAt + inner);
      const end = indicesAt + indices.length;
      for (let first = 0; first < width; first += BLOCK) {
        loop.addUp(4 * indicesAt, 4 * end, 4 * inner, 4 * first, 4 * width, 4 * (sumsAt + first));
      }
      result.set(floats.subarray(sumsAt, sumsAt + columns), row * columns);
    });
    return result;
  };
}

/** The columns of rows [n, inner], as rows [inner, n]. */
export function transposed(rows: readonly SparseRow[], inner: number): SparseRow[] {
  const counts = new Int32Array(inner);
  for (const { indices } of rows) for (const index of indices) counts[index]++;
  const columns = Array.from(counts, (count) => ({
    indices: new Int32Array(count),
    values: new Float32Array(count),
  }));
  counts.fill(0);
  rows.forEach(({ indices, values }, row) => {
    for (let entry = 0; entry < indices.length; entry++) {
      const column = indices[entry];
      columns[column].indices[counts[column]] = row;
      columns[column].values[counts[column]++] = values[entry];
    }
  });
  return columns;
}
