// Training reads few rows of a backbone's embedding tables. Only those go to the engine, so the optimiser never
// walks the rest, and they are written back into the whole table for the model.
import type { TensorData } from '@parlance/engine';

export class TableRows {
  readonly #places: Map<number, number>;

  constructor(
    private readonly table: TensorData,
    private readonly rows: readonly number[],
  ) {
    this.#places = new Map(rows.map((row, place) => [row, place]));
  }

  /** Where a row of the whole table is among those taken. */
  placeOf(row: number): number {
    const place = this.#places.get(row);
    if (place === undefined) throw new Error(`Token ${row} does not occur in the training documents.`);
    return place;
  }

  take(): TensorData {
    const width = this.table.shape[1];
    const values = new Float32Array(this.rows.length * width);
    this.rows.forEach((row, place) =>
      values.set(this.table.values.subarray(row * width, (row + 1) * width), place * width),
    );
    return { shape: [this.rows.length, width], values };
  }

  /** The whole table, with `taken` in place of the rows that were taken. */
  putBack(taken: TensorData): TensorData {
    const width = this.table.shape[1];
    const values = this.table.values.slice();
    // An older checkpoint may lack the last rows.
    this.rows
      .slice(0, taken.shape[0])
      .forEach((row, place) =>
        values.set(taken.values.subarray(place * width, (place + 1) * width), row * width),
      );
    return { shape: this.table.shape, values };
  }
}
