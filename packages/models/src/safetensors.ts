// Reads and writes safetensors files: an 8-byte length, a JSON header of that length, then the tensors' bytes.
import { type FileHandle, open } from 'node:fs/promises';
import { InputError, codeOf, sum } from '@parlance/core';
import { Checksum } from '@parlance/core/internal';
import type { TensorData, Weights } from '@parlance/engine';
import { z } from 'zod';
import { FLOAT_TYPES, countOf } from './float-types.js';

export interface Safetensors {
  weights: Weights;
  metadata: Record<string, string>;
}

const MAX_HEADER_BYTES = 16 << 20;
const MAX_READ_BYTES = 1 << 30;
const METADATA_KEY = '__metadata__';
const CHECKSUM_KEY = 'parlance.checksum';

const size = z.int().nonnegative();
const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(size).max(8),
  data_offsets: z.tuple([size, size]),
});
const metadataSchema = z.record(z.string(), z.string());
type Entry = z.output<typeof entrySchema>;

/**
 * Reads floating-point tensors as float32: all of them, or those whose name `wanted` accepts.
 * A file that Parlance wrote is refused if it does not match its checksum.
 */
export async function readSafetensors(
  path: string,
  wanted: (name: string) => boolean = () => true,
): Promise<Safetensors> {
  const file = await open(path).catch((error: unknown) => {
    throw codeOf(error) === 'ENOENT' ? new InputError(`${path}: no such file.`, { cause: error }) : error;
  });
  try {
    const { entries, metadata: stored, dataStart } = await readHeader(file, path);
    const { [CHECKSUM_KEY]: expected, ...metadata } = stored;
    const checksum = expected === undefined ? undefined : checksumOf(metadata);
    const tensors: [string, TensorData][] = [];
    for (const [name, entry] of byName(entries)) {
      if (!wanted(name) && !checksum) continue;
      const [start, end] = entry.data_offsets;
      const bytes = await readBytes(file, path, dataStart + start, end - start);
      checksum?.add(JSON.stringify([name, entry.dtype, entry.shape])).add(new Uint8Array(bytes));
      if (wanted(name)) tensors.push([name, decodeTensor(path, name, entry, bytes)]);
    }
    if (checksum?.toString() !== expected) {
      throw new InputError(
        `${path} is damaged: it does not match its checksum. Copy it again. ` +
          'If you changed it on purpose, save it without its metadata.',
      );
    }
    return { weights: Object.fromEntries(tensors), metadata };
  } finally {
    await file.close();
  }
}

function decodeTensor(path: string, name: string, { dtype, shape }: Entry, bytes: ArrayBuffer): TensorData {
  const type = FLOAT_TYPES.get(dtype);
  if (!type) throw new InputError(`${path}: tensor ${name} has type ${dtype}. Save it as F32, F16 or BF16.`);
  if (bytes.byteLength !== type.bytes * countOf(shape)) {
    throw damaged(path, `the size of tensor ${name} does not fit its shape`);
  }
  return { shape, values: type.decode(bytes) };
}

/** The checksum covers the content in the order of names, so it holds when another program lays it out anew. */
function checksumOf(metadata: Record<string, string>): Checksum {
  return new Checksum().add(JSON.stringify(byName(Object.entries(metadata))));
}

function byName<T>(entries: [string, T][]): [string, T][] {
  return entries.toSorted(([a], [b]) => (a < b ? -1 : 1));
}

/** The bytes of a safetensors file of float32 tensors, in the order of their names, with a checksum. */
export function encodeSafetensors(weights: Weights, metadata: Record<string, string> = {}): Uint8Array {
  const tensors = byName(Object.entries(weights));
  const checksum = checksumOf(metadata);
  let offset = 0;
  const entries = tensors.map(([name, { shape, values }]): [string, unknown] => {
    if (name === METADATA_KEY) throw new InputError(`A tensor cannot be named ${METADATA_KEY}.`);
    if (values.length !== countOf(shape)) {
      throw new InputError(
        `Tensor ${name} has ${values.length} values, which do not fit its shape [${shape.join(', ')}].`,
      );
    }
    checksum.add(JSON.stringify([name, 'F32', shape])).add(values);
    return [name, { dtype: 'F32', shape, data_offsets: [offset, (offset += values.byteLength)] }];
  });
  entries.unshift([METADATA_KEY, { ...metadata, [CHECKSUM_KEY]: checksum.toString() }]);
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  // Spaces after the header align the data to 8 bytes.
  const prefix = Buffer.alloc(8 + Math.ceil(header.length / 8) * 8, ' ');
  prefix.writeBigUInt64LE(BigInt(prefix.length - 8));
  header.copy(prefix, 8);
  const data = tensors.map(
    ([, { values }]) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
  );
  return Buffer.concat([prefix, ...data]);
}

async function readHeader(
  file: FileHandle,
  path: string,
): Promise<{ entries: [string, Entry][]; metadata: Record<string, string>; dataStart: number }> {
  const length = Number(new DataView(await readBytes(file, path, 0, 8)).getBigUint64(0, true));
  if (length > MAX_HEADER_BYTES) throw damaged(path, 'it does not start with a header of at most 16 MB');
  const text = Buffer.from(await readBytes(file, path, 8, length)).toString();
  let entries: [string, Entry][];
  let metadata: Record<string, string>;
  try {
    const { [METADATA_KEY]: given, ...tensors } = JSON.parse(text) as Record<string, unknown>;
    metadata = metadataSchema.parse(given ?? {});
    entries = Object.entries(tensors).map(([name, entry]) => [name, entrySchema.parse(entry)]);
  } catch {
    throw damaged(path, 'its header is not valid');
  }
  // The format forbids gaps and overlaps, which also bounds what a small file can make us allocate.
  const spans = entries.map(([, entry]) => entry.data_offsets).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  if (spans.some(([start, end], index) => end < start || start !== (index > 0 ? spans[index - 1][1] : 0))) {
    throw damaged(path, 'its tensors overlap or leave gaps');
  }
  const expected = 8 + length + sum(spans.map(([start, end]) => end - start));
  const { size: found } = await file.stat();
  if (found !== expected) throw damaged(path, `it has ${found} bytes, and its header describes ${expected}`);
  return { entries, metadata, dataStart: 8 + length };
}

async function readBytes(
  file: FileHandle,
  path: string,
  position: number,
  length: number,
): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  for (let done = 0; done < length;) {
    const { bytesRead } = await file.read(
      bytes,
      done,
      Math.min(length - done, MAX_READ_BYTES),
      position + done,
    );
    if (bytesRead === 0) throw damaged(path, 'it ends early');
    done += bytesRead;
  }
  return bytes.buffer;
}

function damaged(path: string, cause: string): InputError {
  return new InputError(
    `${path} is not a whole safetensors file: ${cause}. Copy or download it again (in a git clone, run \`git lfs pull\`).`,
  );
}
