// Writes Arrow files of any schema: corpora, embeddings and galleries. Importing this loads Arrow.
import { appendFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { writeAtomic } from '@parlance/core';
import { Checksum } from '@parlance/core/internal';
import {
  AsyncByteQueue,
  type Data,
  RecordBatch,
  RecordBatchFileWriter,
  type Schema,
  Struct,
  Utf8,
  makeData,
} from 'apache-arrow';
import { withChecksum } from './arrow-checksum.js';

export { refuseDamagedArrow } from './arrow-checksum.js';

/** Hands on each piece at once. Arrow's own queue would keep every byte until it is read. */
class Sink extends AsyncByteQueue {
  constructor(public take: (bytes: Uint8Array) => void) {
    super();
  }

  override write(bytes: Uint8Array): void {
    this.take(bytes);
  }
}

/** Writes atomically, each batch as it comes, with a checksum that `refuseDamagedArrow` checks. */
export async function writeArrowFile(
  path: string,
  schema: Schema,
  batches: Iterable<RecordBatch> | AsyncIterable<RecordBatch>,
): Promise<void> {
  await writeAtomic(path, async (temporary) => {
    const file = await open(temporary, 'w');
    try {
      const checksum = new Checksum();
      const sink = new Sink((bytes) => {
        checksum.add(bytes);
        appendFileSync(file.fd, bytes);
      });
      const writer = new RecordBatchFileWriter().reset(sink, schema);
      for await (const batch of batches) writer.write(batch);
      const end: Uint8Array[] = [];
      sink.take = (bytes) => end.push(bytes);
      writer.finish();
      appendFileSync(file.fd, withChecksum(Buffer.concat(end), checksum));
    } finally {
      await file.close();
    }
  });
}

/** `children` are the columns, in the schema's order. */
export function batchOf(schema: Schema, length: number, children: Data[]): RecordBatch {
  return new RecordBatch(schema, makeData({ type: new Struct(schema.fields), length, children }));
}

/** Several times quicker than Arrow's builder, which encodes each string into an array of its own. */
export function textColumn(values: readonly (string | undefined)[]): Data<Utf8> {
  let characters = 0;
  for (const value of values) characters += value?.length ?? 0;
  // UTF-8 takes at most three bytes for a UTF-16 unit.
  const room = Buffer.allocUnsafe(3 * characters);
  const valueOffsets = new Int32Array(values.length + 1);
  const nullBitmap = new Uint8Array(Math.ceil(values.length / 64) * 8);
  let nullCount = 0;
  let size = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === undefined) nullCount++;
    else nullBitmap[row >> 3] |= 1 << (row & 7);
    if (value) size += room.write(value, size);
    valueOffsets[row + 1] = size;
  }
  const data = room.subarray(0, size);
  return makeData({ type: new Utf8(), length: values.length, nullCount, nullBitmap, valueOffsets, data });
}
