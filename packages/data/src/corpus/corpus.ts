import type { Document, DocumentEntry, Split } from '../document.js';
import type { Trimming } from '../text/trim.js';

export type { Trimming };

/** Documents by row number. Labels are in memory; text is read on demand. */
export interface Corpus {
  /** The path, or another name to use in messages. */
  readonly name: string;
  readonly trimming: Trimming;
  readonly entries: readonly DocumentEntry[];
  /** Identifies the content: ids, labels, splits and texts. */
  hash(): string;
  rowOf(id: string): number | undefined;
  rowsIn(split: Split): number[];
  /** The documents at these rows, in the order asked for. Quick for scattered rows too. */
  read(rows: readonly number[]): Promise<Document[]>;
  /** The documents at these rows (by default all), in the order asked for, a bounded number at a time. */
  batches(rows?: readonly number[]): AsyncIterable<Document[]>;
  close(): Promise<void>;
}
