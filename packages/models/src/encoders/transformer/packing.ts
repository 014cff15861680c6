// Packs token sequences into rows of one length, so that almost no work is spent on padding.
import { InputError, range } from '@parlance/core';
import type { TensorData } from '@parlance/engine';

/** Each array is [rows, rowLength]. A token may attend to the tokens of its row that have its segment. */
export interface PackedRows {
  /** Token ids; 0 in unused places. */
  ids: TensorData<Int32Array>;
  /** Counted from 0 in each sequence, without the backbone's position offset; 0 in unused places. */
  positions: TensorData<Int32Array>;
  /** The index of the token's sequence; -1 in unused places. */
  segments: TensorData<Int32Array>;
}

/** Best-fit decreasing. `roundUp` may add empty rows, so that a compiled step sees few shapes. */
export function packRows(
  sequences: readonly ArrayLike<number>[],
  rowLength: number,
  roundUp: (rows: number) => number = (rows) => rows,
): PackedRows {
  const rowsByRoom = range(rowLength + 1).map((): number[] => []);
  const starts = new Int32Array(sequences.length);
  let rows = 0;
  for (const index of range(sequences.length).sort((a, b) => sequences[b].length - sequences[a].length)) {
    const { length } = sequences[index];
    if (length > rowLength)
      throw new InputError(`A sequence of ${length} tokens does not fit a row of ${rowLength}.`);
    let room = length;
    while (room < rowLength && rowsByRoom[room].length === 0) room++;
    const row = rowsByRoom[room].pop() ?? rows++;
    starts[index] = (row + 1) * rowLength - room;
    rowsByRoom[room - length].push(row);
  }

  const shape = [roundUp(rows), rowLength];
  const filled = (value: number): TensorData<Int32Array> => ({
    shape: [...shape],
    values: new Int32Array(shape[0] * rowLength).fill(value),
  });
  const packed = { ids: filled(0), positions: filled(0), segments: filled(-1) };
  sequences.forEach((sequence, index) => {
    const start = starts[index];
    packed.ids.values.set(sequence, start);
    packed.segments.values.fill(index, start, start + sequence.length);
    for (let place = 0; place < sequence.length; place++) packed.positions.values[start + place] = place;
  });
  return packed;
}
