// The checksum of the Arrow files that Parlance writes: a line of text with the CRC-32 of every byte before it.
//
//   batches | footer | "parlance crc32:0123abcd\n" | length of the footer and that line | "ARROW1"
//
// Other readers take the line for padding after the footer. Unlike metadata, it does not survive when they
// rewrite the file, so a file that a user has changed has no checksum rather than a wrong one.
import { type FileHandle, open } from 'node:fs/promises';
import { InputError } from '@parlance/core';
import { Checksum } from '@parlance/core/internal';

const LINE = /^parlance (crc32:.{8})\n/s;
const LINE_BYTES = lineOf(new Checksum()).length;
/** The footer's length and "ARROW1". */
const TAIL_BYTES = 10;
const CHUNK_BYTES = 1 << 20;

/** `end` is the last bytes of an Arrow file, with its footer. `checksum` has seen all that come before. */
export function withChecksum(end: Buffer, checksum: Checksum): Buffer {
  const footer = end.subarray(0, -TAIL_BYTES);
  const tail = Buffer.from(end.subarray(-TAIL_BYTES));
  tail.writeInt32LE(tail.readInt32LE() + LINE_BYTES);
  return Buffer.concat([footer, lineOf(checksum.add(footer)), tail]);
}

/** Reads the whole file, and throws if it does not match its checksum. A file that has none passes. */
export async function refuseDamagedArrow(path: string): Promise<void> {
  const file = await open(path);
  try {
    const stats = await file.stat();
    const covered = stats.size - TAIL_BYTES - LINE_BYTES;
    if (!stats.isFile() || covered < 0) return;
    const { buffer: line } = await file.read(Buffer.alloc(LINE_BYTES), 0, LINE_BYTES, covered);
    const expected = LINE.exec(line.toString('latin1'))?.[1];
    if (expected === undefined || expected === (await checksumOf(file, covered))) return;
    throw new InputError(`${path} is damaged: it does not match its checksum. Copy it or make it again.`);
  } finally {
    await file.close();
  }
}

async function checksumOf(file: FileHandle, length: number): Promise<string> {
  const checksum = new Checksum();
  const chunk = Buffer.allocUnsafe(Math.min(length, CHUNK_BYTES));
  for (let position = 0; position < length;) {
    const { bytesRead } = await file.read(chunk, 0, Math.min(chunk.length, length - position), position);
    if (bytesRead === 0) break;
    checksum.add(chunk.subarray(0, bytesRead));
    position += bytesRead;
  }
  return checksum.toString();
}

function lineOf(checksum: Checksum): Buffer {
  return Buffer.from(`parlance ${checksum.toString()}\n`);
}
